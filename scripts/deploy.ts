import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parseSource, readConfigFile } from '../cli/config-file.ts';
import { reportFailure } from '../cli/usage.ts';
import { checkWithoutSecrets } from '../src/config/parse.ts';
import type { Reference } from '../src/config/references.ts';
import { isMigrated, wrangler } from './wrangler.ts';

const HELP = `Usage: npm run deploy -- [--config FILE] [--dry-run]

Deploys the Worker with the configuration bundled, applies the database's migrations, and lists the secrets to set.

  --config FILE  Default: progress-tracker.json, or .relay/progress-tracker.json
  --dry-run      Validate and build, but upload nothing`;

const REQUIREMENTS = `A new account needs a workers.dev subdomain: open Workers & Pages once in Cloudflare's dashboard.
An API token needs both Workers Scripts: Edit and D1: Edit.`;

const OPTIONS = {
  config: { type: 'string' },
  'dry-run': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

function nextSteps(references: Reference[]): string {
  const needed = new Set(['TRACKER_TOKEN', ...references.filter((each) => !each.isOptional).map((each) => each.name)]);
  const names = new Set([...needed, ...references.map((each) => each.name)]);
  return [
    '\nSet each secret once. Secrets outlast later deploys.',
    ...[...names].map((name) => `  npx wrangler secret put ${name}${needed.has(name) ? '' : '   # optional'}`),
    'Then see whether anything is missing:',
    '  TRACKER_TOKEN=<the token> npm run -s cli -- check --url <the address above>',
  ].join('\n');
}

function deploy(): number {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const source = readConfigFile(values.config ?? (process.env.TRACKER_CONFIG_FILE || undefined));
  const references = source ? parseSource(source, checkWithoutSecrets) : [];
  if (source) process.env.TRACKER_CONFIG_FILE = resolve(source.name);
  if (values['dry-run']) return wrangler('deploy', '--dry-run') ? 0 : 1;

  // In this order because the first deploy is what creates the database.
  if (!wrangler('deploy')) {
    console.error(`\nThe deploy failed; the cause is above.\n${REQUIREMENTS}`);
    return 1;
  }
  if (!wrangler('d1', 'migrations', 'apply', 'DB', '--remote') || !isMigrated('--remote')) {
    console.error(
      'The Worker is deployed, but its database is not migrated. Deploy again, and accept the migrations. An API token needs D1: Edit.',
    );
    return 1;
  }
  console.log(nextSteps(references));
  return 0;
}

try {
  process.exitCode = deploy();
} catch (error) {
  process.exitCode = reportFailure(error, 'npm run deploy --');
}
