import { parseArgs } from 'node:util';
import { formatDuration } from '../../src/domain/duration.ts';
import { clip, oneLine, plural } from '../../src/domain/text.ts';
import { needsAttention } from '../../src/domain/views.ts';
import { channelWarnings } from '../../src/http/channel-warnings.ts';
import { agentsIn, type FleetStatus, type ListedAgent } from '../local/agents.ts';
import { connect, URL_HELP } from '../local/client.ts';
import { printableJson, shellWord, shortPlace, table } from '../local/printable.ts';

const MAX_DETAIL_CHARS = 200;

const HELP = `Usage: progress-tracker status [--json] [--url URL]

Lists the agents, where each is and how it is doing. Those in trouble come first.

  --json     Print the reply of GET /api/status
  --url URL  ${URL_HELP}`;

const OPTIONS = { json: { type: 'boolean' }, url: { type: 'string' }, help: { type: 'boolean', short: 'h' } } as const;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const status = await connect(values.url).get<FleetStatus>('/api/status');
  console.log(values.json ? printableJson(status) : formatStatus(status, Date.now()));
  return 0;
}

export function formatStatus(status: FleetStatus, now: number): string {
  const rank = (agent: ListedAgent): number => (needsAttention(agent) ? 0 : agent.condition === 'exited' ? 2 : 1);
  const agents = agentsIn(status).sort((a, b) => rank(a) - rank(b) || a.label.localeCompare(b.label));
  const rows = table(
    agents.map((agent) => [
      agent.label,
      `${stateOf(agent)}${agent.silenced ? ' (silenced)' : ''}`,
      formatDuration(now - agent.since),
      shortPlace(agent.place),
    ]),
  );
  const working = agents.filter((agent) => agent.status === 'working').length;
  const counts = `${working} working, ${agents.filter(needsAttention).length} in trouble`;
  const unreachable = status.relays
    .filter((relay) => !relay.reachable)
    .map(
      ({ id, error }) =>
        `${id} ${error ? `cannot be read, so its agents are shown as last seen: ${error}` : 'has not been read yet.'}`,
    );
  return [
    ...[...status.warnings, ...unreachable, ...channelWarnings(status.relays)].map(
      (text) => `Warning: ${oneLine(text)}`,
    ),
    agents.length > 0 ? `${plural(agents.length, 'agent')}: ${counts}\n` : 'No agents yet.',
    ...agents.flatMap((agent, index) => [rows[index], ...detailsOf(agent).map((line) => `    ${oneLine(line)}`)]),
  ].join('\n');
}

/** "Idle" alone would read the same for a stall, an agent with no task, and one that a person interrupted. */
function stateOf({ condition, stopped, held, taskless, unconfirmed }: ListedAgent): string {
  if (stopped) return 'stopped';
  if (condition === 'idle' && held) return 'stopped by a person';
  if (condition === 'idle' && taskless) return 'no task';
  return `${condition.replaceAll('_', ' ')}${unconfirmed ? ', unconfirmed' : ''}`;
}

function detailsOf(agent: ListedAgent): string[] {
  const { pending, reason, label } = agent;
  if (!pending) return needsAttention(agent) ? [clip(reason, MAX_DETAIL_CHARS)] : [];
  const purpose = pending.answerable ? 'To see it whole and answer' : 'To see it whole';
  return [clip(pending.text, MAX_DETAIL_CHARS), `${purpose}: progress-tracker answer ${shellWord(label)}`];
}
