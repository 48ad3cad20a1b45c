import * as z from 'zod';

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** An http or https address, kept as written. */
export const exactUrlSchema = z
  .string()
  .trim()
  .pipe(z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' }));

/** An address that paths are added to, so without its trailing slashes. */
export const urlSchema = exactUrlSchema.transform((url) => url.replace(/\/+$/, ''));
