import { text as readAll } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { oneLine } from '../../src/domain/text.ts';
import type { CommandReceipt } from '../../src/operations/monitor.ts';
import type { AgentReport } from '../../src/operations/reports.ts';
import { listAgents, pickAgent } from '../local/agents.ts';
import { connect, Refused, URL_HELP } from '../local/client.ts';
import { Failure, UsageError } from '../usage.ts';

const HELP = `Usage: progress-tracker say [--url URL] AGENT TEXT…

Sends an agent your own words, whole, or says why it cannot. AGENT is a name from "status". With - for TEXT, the text
is read from standard input. Put -- before a text that starts with a dash.

  --url URL  ${URL_HELP}`;

const OPTIONS = { url: { type: 'string' }, help: { type: 'boolean', short: 'h' } } as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const [name, ...words] = positionals;
  const text = words.join(' ') === '-' ? (await readAll(process.stdin)).replace(/\r?\n$/, '') : words.join(' ');
  if (!name || !text.trim()) throw new UsageError(`Name an agent, and say something.\n\n${HELP}`);
  const tracker = connect(values.url);
  const { label, path } = pickAgent(await listAgents(tracker), name);
  const { action } = await tracker.post<CommandReceipt>(path('/message'), { text }).catch(async (error: unknown) => {
    const isObserved = error instanceof Refused && (await tracker.get<AgentReport>(path())).mode === 'observe';
    throw isObserved
      ? new Failure(`${error.message} To change that, start "up" with --act, or set "mode" to "act".`)
      : error;
  });
  const { outcome, detail } = action;
  const fate = outcome === 'queued' ? 'Queued for' : outcome === 'sent' ? 'Sent to' : 'Delivered to';
  console.log(oneLine(`${fate} ${label}${detail ? `: ${detail}` : ''}.`));
  return 0;
}
