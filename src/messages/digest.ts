import { formatDuration } from '../domain/duration.ts';
import { clip, oneLine } from '../domain/text.ts';
import { BODY_LENGTH, fit, quote } from './envelope.ts';

const NAMED = 4;
const SUGGESTED = 3;

export interface Teammate {
  name: string;
  idleFor: number;
  /** The lead has not heard of this one before. */
  isNew: boolean;
}

export interface DigestFacts {
  /** How many digests have gone before. */
  level: number;
  teammates: Teammate[];
  news: string[];
  suggestions: string[];
}

/** A notice to the lead. The four levels climb from a note to a last call. */
export function writeDigest({ level, teammates, news, suggestions }: DigestFacts): string {
  const [first] = teammates;
  const lines = news.map((item) => clip(oneLine(item), 140));
  if (!first) return fit([...lines, 'Help or reassign if you can. No reply is needed.'], BODY_LENGTH);

  const named = teammates.slice(0, NAMED).map(({ name, idleFor }) => `${clip(name, 24)} (${formatDuration(idleFor)})`);
  const more = teammates.length > NAMED ? ` and ${teammates.length - NAMED} more` : '';
  const newcomers = teammates.filter(({ isNew }) => isNew).map(({ name }) => clip(name, 24));
  const change =
    newcomers.length > 0
      ? `New since the last notice: ${newcomers.slice(0, NAMED).join(', ')}.`
      : 'Nothing has been assigned since the last notice.';
  const tasks = suggestions
    .slice(0, SUGGESTED)
    .map((task, index) => `${index ? 'Or' : 'Suggested:'} ${quote(task, 80)}.`);
  const [best = "Suggested: a review of each other's changes, or tests for what was just built.", ...others] = tasks;
  return fit(
    [
      `Out of work: ${named.join(', ')}${more}.`,
      level > 0 && change,
      askAt(level, clip(first.name, 24)),
      lines[0],
      best,
      ...lines.slice(1),
      ...others,
    ],
    BODY_LENGTH,
  );
}

function askAt(level: number, teammate: string): string {
  switch (level) {
    case 0:
      return 'If there is more to do, they are free to take it.';
    case 1:
      return 'Please pick a task for each, and send it with what "finished" means. Release any you no longer need.';
    case 2:
      return `As lead, your job is to keep the team supplied with work. Assign it with mcp__agent-relay__send_dm(to: "${teammate}", text: "<the task>"), or release with mcp__agent-relay__remove_agent(name: "${teammate}").`;
    default:
      return 'Last call: assign work or release them now. After this only a person will be told.';
  }
}
