import { formatDuration } from '../domain/duration.ts';
import { clip, oneLine } from '../domain/text.ts';
import { BODY_LENGTH, fit, quote } from './envelope.ts';

const NAMED = 4;
const SUGGESTED = 3;
const LAST_CALL = 'Last call: assign work or release them now. After this only a person will be told.';

export interface Teammate {
  name: string;
  idleFor: number;
  /** It has run out of work since the last digest. */
  isNew: boolean;
}

export interface DigestFacts {
  /** How many digests have gone before. */
  level: number;
  /** No notice will follow this one. */
  isLast: boolean;
  teammates: Teammate[];
  news: string[];
  suggestions: string[];
}

/** A notice to the lead. The four levels climb from a note to a last call. */
export function writeDigest({ level, isLast, teammates, news, suggestions }: DigestFacts): string {
  const [first] = teammates;
  // The latest first, since what does not fit is left out.
  const lines = news.toReversed().map((item) => clip(oneLine(item), 140));
  if (!first) return fit([...lines, 'Help or reassign if you can. No reply is needed.'], BODY_LENGTH);

  const named = teammates.slice(0, NAMED).map(({ name, idleFor }) => `${clip(name, 24)} (${formatDuration(idleFor)})`);
  const more = teammates.length > NAMED ? ` and ${teammates.length - NAMED} more` : '';
  const newcomers = teammates.filter(({ isNew }) => isNew).map(({ name }) => clip(name, 24));
  const change =
    newcomers.length > 0
      ? `New since the last notice: ${newcomers.slice(0, NAMED).join(', ')}.`
      : 'Still without work since the last notice.';
  const tasks = suggestions
    .slice(0, SUGGESTED)
    .map((task, index) => `${index ? 'Or' : 'Suggested:'} ${quote(task, 80)}.`);
  const [best = "Suggested: a review of each other's changes, or tests for what was just built.", ...others] = tasks;
  return fit(
    [
      `Out of work: ${named.join(', ')}${more}.`,
      level > 0 && change,
      isLast ? LAST_CALL : askAt(level, clip(first.name, 64)),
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
      return 'If there is more to do, please assign it; if all the work is finished, reply "DONE:".';
    case 1:
      return 'Please pick a task for each, and send it with what "finished" means. Release any you no longer need.';
    default:
      return `As lead, your job is to keep the team supplied with work. Assign it with mcp__agent-relay__send_dm(to: "${teammate}", text: "<the task>"), or release with mcp__agent-relay__remove_agent(name: "${teammate}").`;
  }
}
