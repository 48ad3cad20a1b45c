import { parseArgs } from 'node:util';
import { UsageError } from '../usage.ts';

export const HELP = `Usage: progress-tracker up [options]

Watches every agent that you run on this machine, in any folder or terminal, and prints a link to the dashboard. By
itself it only observes and alerts, and changes none of your files.

  --act              Also remind agents that stall, and let you message, stop and restart them
  --hooks            Add hooks to your agent CLIs' settings, which report at once and reach agents outside tmux
  --allow-answers    Let a person answer agents' dialogs from the dashboard, a phone or "answer"
  --judge claude     Ask your own Claude Code, with no tools, where the rules are unsure
  --ntfy TOPIC       Also alert through ntfy: a topic on ntfy.sh, or a topic's address. NTFY_TOKEN signs in
  --webhook URL      Also alert through a webhook, which may be Slack's
  --config FILE      Any other setting. Default: TRACKER_CONFIG, or ~/.config/progress-tracker/config.json
  --port N           The dashboard's. Default: 8787, or the next that is free
  --connect URL      Be only the host, for a deployed tracker. Needs HOST_TOKEN (the relay's apiKey) or TRACKER_TOKEN
  --relay ID         Which of that tracker's relays this machine is, when more than one could be
  --install-service  Run with these options from each login on, under systemd or launchd
  --remove-service   Stop that service and remove it`;

const OPTIONS = {
  act: { type: 'boolean' },
  hooks: { type: 'boolean' },
  'allow-answers': { type: 'boolean' },
  judge: { type: 'string' },
  ntfy: { type: 'string' },
  webhook: { type: 'string' },
  config: { type: 'string' },
  port: { type: 'string' },
  connect: { type: 'string' },
  relay: { type: 'string' },
  'install-service': { type: 'boolean' },
  'remove-service': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

export type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

export function readFlags(args: string[]): Flags {
  const flags = parseArgs({ args, options: OPTIONS }).values;
  const local = (['act', 'ntfy', 'webhook', 'port'] as const).find((name) => flags[name] !== undefined);
  if (flags.connect !== undefined && local) {
    throw new UsageError(`--${local} is for the tracker, and with --connect none runs here.`);
  }
  if (flags['install-service'] && flags['remove-service']) {
    throw new UsageError('Give --install-service or --remove-service, not both.');
  }
  return flags;
}
