import { styleText } from 'node:util';
import { type Condition, conditionSchema } from '../../src/domain/analysis.ts';
import { SECOND } from '../../src/domain/duration.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import { describeCondition } from '../../src/messages/conditions.ts';
import type { LogEntry } from '../serve/tracker.ts';
import type { ReceivedAlert } from './receiver.ts';

const COLOURS = {
  noticed: 'yellow',
  reminded: 'cyan',
  restarted: 'magenta',
  alerted: 'red',
  answered: 'cyan',
  recovered: 'green',
  closed: 'gray',
  problem: 'red',
} as const;
const EPILOGUE =
  '\nThe rest now waits for a person: open the dashboard to answer Release, and to remind or restart Search.\n';
const MARGIN = 29;
const MAX_WIDTH = 120;
const MAX_QUOTE_CHARS = 600;

/** Tells what the tracker does, from nothing but its log and the alerts that it really sends. */
export class Narrator {
  readonly #startedAt = Date.now();
  readonly #conditions = new Map<string, Condition>();
  readonly #told = new Set<string>();

  onLog(entry: LogEntry): void {
    const { event, level, type, outcome } = entry;
    const [agent = '', condition = '', text = '', detail = ''] = ['agent', 'condition', 'text', 'detail'].map((key) =>
      typeof entry[key] === 'string' ? entry[key] : undefined,
    );
    if (event === 'decision') {
      this.#onCondition(agent, conditionSchema.catch('working').parse(condition));
    } else if (event === 'action' && outcome === 'failed') {
      this.#say(agent, 'problem', `${String(type)} failed: ${detail}`);
    } else if (event === 'action' && type === 'remind' && (outcome === 'sent' || outcome === 'delivered')) {
      if (this.#isFirst(agent + text)) this.#say(agent, 'reminded', 'Typed into its terminal:', text);
    } else if (event === 'action' && type === 'restart' && (outcome === 'sent' || outcome === 'done')) {
      if (this.#isFirst(agent + text)) this.#say(agent, 'restarted', 'A new process was given this handoff:', text);
    } else if (event === 'action' && type === 'answer' && outcome === 'sent') {
      this.#say(agent, 'answered', 'A person answered its dialog, with nothing typed:', text);
    } else if (event === 'incident' && entry.state === 'resolved') {
      const verb = entry.resolution === 'recovered' || entry.resolution === 'finished' ? 'recovered' : 'closed';
      this.#say(String(entry.agents), verb, `The ${condition} incident is over.`);
      if (condition === 'loop' && this.#isFirst('epilogue')) console.log(EPILOGUE);
    } else if (level === 'error') {
      this.#say('', 'problem', text || JSON.stringify(entry));
    }
  }

  onAlert({ event, key, agents, text }: ReceivedAlert): void {
    if (event !== 'trigger' || !this.#isFirst(key)) return;
    this.#say(
      agents.join(', '),
      'alerted',
      'Escalated to a person. The webhook received:',
      text.split('\n', 2).join('\n'),
    );
  }

  #onCondition(agent: string, condition: Condition): void {
    const isNews = condition !== 'working' && condition !== this.#conditions.get(agent);
    this.#conditions.set(agent, condition);
    if (isNews) this.#say(agent, 'noticed', `It ${describeCondition(condition)}.`);
  }

  #isFirst(key: string): boolean {
    return this.#told.size < this.#told.add(key).size;
  }

  #say(agent: string, what: keyof typeof COLOURS, sentence: string, quote = ''): void {
    const seconds = Math.floor((Date.now() - this.#startedAt) / SECOND);
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
    const head = [
      styleText('dim', time.padStart(5)),
      styleText('bold', agent.padEnd(9)),
      styleText(COLOURS[what], what.padEnd(9)),
    ];
    const lines = [...wrap(sentence), ...wrap(clip(quote, MAX_QUOTE_CHARS)).map((line) => styleText('dim', line))];
    console.log([...head, lines.join(`\n${' '.repeat(MARGIN)}`)].join('  '));
  }
}

function wrap(text: string): string[] {
  const width = Math.max(30, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH) - MARGIN - 1);
  const piece = new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'g');
  return text.split('\n').flatMap((line) => oneLine(line).match(piece) ?? []);
}
