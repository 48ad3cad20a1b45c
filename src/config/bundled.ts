/** The configuration file's text. A deploy swaps this module for one that holds it: see `[alias]` in wrangler.toml. */
export const bundledConfig: string = '{}';
