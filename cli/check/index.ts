import { parseArgs } from 'node:util';
import { checkConfiguration } from '../../src/check/configuration.ts';
import type { CheckReport } from '../../src/check/report.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { urlSchema } from '../../src/config/url.ts';
import { oneLine, plural } from '../../src/domain/text.ts';
import { DEFAULT_PATHS, findConfig, parseSource } from '../config-file.ts';
import { serveDesktop } from '../serve/desktop.ts';
import { findUserConfig } from '../up/config.ts';
import { UsageError } from '../usage.ts';
import { checkRemote } from './remote.ts';

const HELP = `Usage: progress-tracker check [--config FILE | --url URL] [--json]

Validates the configuration and tries each relay, channel and model. No agent is touched and nobody is paged.

  --config FILE  Default: the TRACKER_CONFIG variable, progress-tracker.json, .relay/progress-tracker.json, or up's file
  --url URL      Ask a running tracker what it still lacks, with TRACKER_TOKEN from the environment
  --json         Print {ok, checks: [{subject, status, detail}]}

The exit code is 0 if nothing failed, 1 if something did, and 2 if the configuration is not valid.`;

const OPTIONS = {
  config: { type: 'string' },
  url: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

function checkFile(path: string | undefined): Promise<CheckReport> {
  const source = findConfig(path) ?? findUserConfig(path);
  if (!source) throw new UsageError(`There is no ${DEFAULT_PATHS.join(' or ')} here. Name a file with --config.`);
  const config = parseSource(source, (text) => parseConfig(text, process.env));
  const DESKTOP = { fetch: (url: string, init?: RequestInit) => serveDesktop(new Request(url, init)) };
  return checkConfiguration(config, fetch, { TRACKER_TOKEN: process.env.TRACKER_TOKEN, DESKTOP });
}

function checkUrl(text: string): Promise<CheckReport> {
  const url = urlSchema.safeParse(text).data;
  if (!url) throw new UsageError('--url expects an address that starts with http:// or https://');
  // Any page of the tracker will do, since people paste what is in the browser.
  return checkRemote(new URL(url).origin, process.env.TRACKER_TOKEN?.trim());
}

function format({ checks }: CheckReport): string {
  const width = Math.max(...checks.map(({ subject }) => oneLine(subject).length));
  const lines = checks.map(({ status, subject, detail }) => {
    return `${status.padEnd(7)}  ${oneLine(subject).padEnd(width)}  ${oneLine(detail)}`;
  });
  const count = (status: string): number => checks.filter((check) => check.status === status).length;
  return `${lines.join('\n')}\n\n${plural(count('failed'), 'failure')}, ${plural(count('warning'), 'warning')}.`;
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (values.url !== undefined && values.config !== undefined) {
    throw new UsageError('Give --config or --url, not both: a running tracker is checked with its own configuration.');
  }
  const report = await (values.url === undefined ? checkFile(values.config) : checkUrl(values.url));
  console.log(values.json ? JSON.stringify(report) : format(report));
  return report.ok ? 0 : 1;
}
