import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parseConfig } from '../../src/config/parse.ts';
import { plural } from '../../src/domain/text.ts';
import { findConfig, parseSource } from '../config-file.ts';
import { announce } from '../local/running.ts';
import { stopRequested } from '../signals.ts';
import { parsePort } from '../usage.ts';
import { openLogFile } from './log-file.ts';
import { storedSecret, variablesFor } from './secrets.ts';
import { startTracker } from './tracker.ts';

const HELP = `Usage: progress-tracker serve [--config FILE] [--port N] [--state DIR] [--log FILE]

Runs the tracker on 127.0.0.1 until it is stopped, and prints its log as JSON lines.

  --config FILE  Default: the TRACKER_CONFIG variable, progress-tracker.json, or .relay/progress-tracker.json
  --port N       Default: 8787. With 0, any free port
  --state DIR    Where incidents, history and timers are kept. Default: .progress-tracker
  --log FILE     Also append the log to a file. Default, where .relay/ exists: .relay/logs/progress-tracker.log

Without TRACKER_TOKEN in the environment, a token is made, kept in the state folder and printed.`;

const OPTIONS = {
  config: { type: 'string' },
  port: { type: 'string', default: '8787' },
  state: { type: 'string', default: '.progress-tracker' },
  log: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const port = parsePort(values.port);
  const source = findConfig(values.config) ?? { name: 'none found, so the defaults', text: '{}' };
  const { relayServers } = parseSource(source, (text) => parseConfig(text, process.env));
  const logPath = values.log ?? (existsSync('.relay') ? join('.relay', 'logs', 'progress-tracker.log') : undefined);
  const appendToLog = logPath === undefined ? undefined : openLogFile(logPath);

  const given = variablesFor(source.text, process.env);
  const token = given.TRACKER_TOKEN ?? storedSecret(values.state, 'token');
  // A key of its own, so that changing the token does not lock away the relays added through the API.
  const key = given.TRACKER_ENCRYPTION_KEY ?? storedSecret(values.state, 'encryption-key');

  const stopped = stopRequested();
  const tracker = await startTracker({
    configText: source.text,
    variables: { ...given, TRACKER_TOKEN: token, TRACKER_ENCRYPTION_KEY: key },
    stateDir: values.state,
    port,
    onLog(entry) {
      const line = JSON.stringify(entry);
      console.log(line);
      appendToLog?.(line);
    },
  });

  const withdraw = announce({ command: 'serve', tracker: { url: tracker.url, token } });
  const banner = [
    `Progress Tracker is listening on ${tracker.url}`,
    `  Configuration: ${source.name} (${plural(relayServers.length, 'relay')})`,
    `  State: ${values.state}`,
    logPath && `  Log: ${logPath}`,
    !given.TRACKER_TOKEN && `  Token: ${token}`,
    `  Dashboard: ${tracker.url}${given.TRACKER_TOKEN ? '/' : `/login?token=${token}`}`,
  ];
  console.log(banner.filter(Boolean).join('\n'));

  await stopped;
  withdraw();
  await tracker.stop();
  return 0;
}
