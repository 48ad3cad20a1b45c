import { cliWith } from '../../src/clis/index.ts';
import type { Abilities } from '../../src/domain/observation.ts';
import type { Place } from '../../src/domain/place.ts';
import { plural } from '../../src/domain/text.ts';
import type { Agent } from '../host/backends/backend.ts';
import { shortPlace, table } from '../local/printable.ts';

export interface Found extends Pick<Agent, 'name' | 'cli' | 'source'> {
  place?: Place;
  can: Abilities;
}

/** How `up` is set up, which decides what it can do and what would add more. */
export interface Setup {
  /** Undefined where a deployed tracker decides. */
  acts?: boolean;
  restarts?: boolean;
  allowsAnswers: boolean;
  /** The CLIs whose hooks are installed. */
  hooked: string[];
  /** Whether a channel reaches a person who has left the machine. */
  alertsAway?: boolean;
  /** Labelled lines, such as the dashboard's link. */
  facts: [label: string, text: string][];
  configPath: string;
}

/** What is read of an agent, and what can be done to it. */
export function reachOf({ cli, source, can }: Found, setup: Setup): string {
  const hasHooks = setup.hooked.includes(cli ?? '');
  const hasScreen = source === 'tmux' || source === 'agent-relay';
  const read = [hasScreen && 'screen', cliWith('transcript', cli) && 'transcript', hasHooks && 'hooks'].filter(Boolean);
  if (read.length === 0) return 'Sees only that it runs, and what changes in its folder.';
  const steps = [(can.message || hasHooks) && 'remind', can.start && 'restart'].filter(Boolean).join(' and ');
  const does = setup.acts === false ? `Alerts you; with --act it can ${steps} it` : `Can alert you, and ${steps} it`;
  const reads = `Reads its ${new Intl.ListFormat('en-GB').format(read as string[])}.`;
  return `${reads} ${steps ? does : 'Can only alert you'}.`;
}

export function agentLines(agents: Found[], setup: Setup): string[] {
  const rows = table(agents.map(({ name, cli = '', place }) => [name, cli, shortPlace(place)]));
  return agents.flatMap((agent, index) => [`  ${rows[index]}`, `      ${reachOf(agent, setup)}`]);
}

export function introduction(agents: Found[], setup: Setup): string {
  const head = agents.length > 0 ? `Watching ${plural(agents.length, 'agent')}.` : 'No agents are running yet.';
  const more = whatWouldAddMore(agents, setup);
  const paragraphs = [
    [`${head} New ones appear by themselves, and Ctrl-C stops only the watching.`],
    agentLines(agents, setup),
    table(setup.facts),
    more.length > 0 ? ['To do more:', ...table(more).map((line) => `  ${line}`)] : [],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

function whatWouldAddMore(agents: Found[], setup: Setup): string[][] {
  const unhooked = agents.filter(({ cli = '' }) => cliWith('hooks', cli) && !setup.hooked.includes(cli));
  const isOutOfReach = agents.some(({ source }) => source === 'terminal');
  const offers: [boolean, string, string][] = [
    [setup.acts === false, '--act', 'remind agents that stall, and let you message, stop and restart them'],
    [
      setup.acts === true && !setup.restarts,
      '"autoRestart": true',
      `in ${setup.configPath}: restart those that stay stuck`,
    ],
    [
      unhooked.length > 0,
      '--hooks',
      "hear of dialogs at once, and reach agents outside tmux. It edits the CLIs' settings",
    ],
    [
      !setup.allowsAnswers,
      '--allow-answers',
      'answer dialogs from the dashboard, a phone or "progress-tracker answer"',
    ],
    [setup.alertsAway === false, '--ntfy TOPIC, --webhook URL', 'be alerted on your phone, or in Slack'],
    [isOutOfReach, 'Run agents in tmux', 'so that their screens can be read, and they can be restarted'],
  ];
  return offers.flatMap(([isOpen, ...row]) => (isOpen ? [row] : []));
}
