// Wrangler's build step: writes the configuration file as the module that replaces src/config/bundled.ts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { parseSource, readConfigFile } from '../cli/config-file.ts';
import { reportFailure } from '../cli/usage.ts';
import { checkWithoutSecrets } from '../src/config/parse.ts';

try {
  const source = readConfigFile(process.env.TRACKER_CONFIG_FILE || undefined);
  if (source) parseSource(source, checkWithoutSecrets);
  mkdirSync('.wrangler', { recursive: true });
  writeFileSync(
    '.wrangler/bundled-config.js',
    `export const bundledConfig = ${JSON.stringify(source?.text ?? '{}')};\n`,
  );
  console.log(source ? `Bundling ${source.name}` : 'No progress-tracker.json: bundling the default configuration');
} catch (error) {
  process.exitCode = reportFailure(error, 'wrangler deploy');
}
