import type { Alert } from '../domain/alert.ts';
import type { Pending } from '../domain/pending.ts';
import { describePlace } from '../domain/place.ts';
import { oneLine } from '../domain/text.ts';

const MAX_EVIDENCE_LINES = 12;
const MAX_OUTPUT_LINES = 5;
const MAX_TRIED = 3;

/** What an alert says, in the order that it is read, with nothing said twice. Each channel lays it out. */
export interface Outline {
  /** What the agent asks, whole; or a notice's text. */
  quoted: string[];
  /** What is wrong, and what this event adds. */
  lead: string[];
  where?: string;
  evidence: string[];
  facts: [label: string, value: string][];
  output: string[];
}

export function outlineOf(alert: Alert): Outline {
  const { incident, pending, place, news } = alert;
  const where = place && describePlace(place);
  const none = { quoted: [], lead: [], where, evidence: [], facts: [], output: [] };
  if (alert.notice) return { ...none, quoted: news ? printableLines([news]) : [] };

  const quoted = pending ? dialogLines(pending) : [];
  const said = [alert.title, quoted.join(' ')].map(gistOf);
  const isNew = (text: string | undefined): text is string => {
    const gist = gistOf(text ?? '');
    return !said.some((earlier) => earlier.includes(gist)) && said.push(gist) > 0;
  };
  const facts = (entries: [string, string | undefined][]): Outline['facts'] =>
    entries.flatMap(([label, value]) => (isNew(value) ? [[label, value]] : []));
  const task: [string, string | undefined] = ['Task', incident.task];
  const tried: [string, string] = ['Tried', alert.tried.slice(-MAX_TRIED).join('; ')];
  const next: [string, string] = ['Next', alert.nextSteps.join(' ')];

  // A dialog speaks for itself: the reason, the evidence and the output would only quote it again.
  if (pending) {
    const lead = [news.replace(incident.reason, '').replace(/^\.\s*/, '')].filter(isNew);
    return { ...none, quoted, lead, facts: facts([task, next]) };
  }
  if (alert.quiet) return { ...none, lead: [news], facts: facts([task]) };
  const lead = [news, incident.reason].filter(isNew);
  if (incident.state === 'resolved') return { ...none, lead, facts: facts([task, tried]) };
  return {
    ...none,
    lead,
    evidence: printableLines(incident.evidence).slice(-MAX_EVIDENCE_LINES).filter(isNew),
    facts: facts([task, ['Last activity', alert.lastActivity], ['Last message', alert.lastMessage], tried, next]),
    output: printableLines(alert.logLines).slice(-MAX_OUTPUT_LINES).filter(isNew),
  };
}

/** A dialog's text, and a question's choices in full, since a button cuts its label short. */
export function dialogLines({ kind, text, choices, questions = [] }: Pending): string[] {
  const listed = kind === 'question' ? choices.filter(({ id }) => id !== 'deny') : [];
  return printableLines([
    text,
    ...listed.map(({ id, label }) => `${id}. ${label}`),
    ...questions.map(
      (each) => `Choices for question ${each.id}: ${each.choices.map(({ label }) => label).join(' / ')}`,
    ),
  ]);
}

/** Its words alone, since a screen puts bullets and frames around the text that other sources give bare. */
function gistOf(text: string): string {
  return ` ${oneLine(text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' '))} `.replace(/^ +$/, '');
}

/** Lines as they were laid out, less the characters that control a terminal or reorder text. */
export function printableLines(texts: string[]): string[] {
  return texts
    .flatMap((text) => text.split(/\r?\n/))
    .map((line) => line.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, ' ').trimEnd());
}
