import type { AgentEvent, Observation, Screen } from '../../../src/domain/observation.ts';
import { Work } from './work.ts';

export const STEPS_PER_POLL = 3;
const POLLS_PER_MESSAGE = 4;
const COLS = 120;
const ROWS = 40;
const SHOWN_OUTPUT_LINES = 4;
const RULE = '─'.repeat(COLS);

/** The agent stops short of its task. One that is `deaf` takes reminders and stays where it is. */
export interface Stall {
  deaf: boolean;
  /** When a poll carried its last words. */
  shownAt?: number;
  /** When the first key of the first reminder arrived. */
  typedAt?: number;
}

export type News = Required<Pick<Observation, 'events' | 'newLogLines' | 'messages'>> & Pick<Observation, 'workspace'>;

/** An agent at a Claude Code screen, with a transcript. It works whenever it is polled, unless it has stalled. */
export class SimulatedAgent {
  readonly name: string;
  readonly task: string;
  readonly stalls: Stall[] = [];
  /** How many messages have been submitted to it. */
  prompts = 0;
  #stall?: Stall;
  readonly #work: Work;
  #rows: string[] = [];
  #news: News = { events: [], newLogLines: [], messages: [] };
  #draft = '';
  #polls = 0;

  constructor(name: string, seed: number) {
    this.name = name;
    this.#work = new Work(seed);
    this.task = `Rework the checkout service and keep its tests passing. ${this.#work.sentence()}`;
  }

  get isIdle(): boolean {
    return this.#stall?.shownAt !== undefined;
  }

  /** Takes effect at the next poll. */
  stall(deaf = false): void {
    this.#stall = { deaf };
    this.stalls.push(this.#stall);
  }

  /** Plays the time since the last poll, and returns what it brought. */
  advance(now: number): News {
    if (!this.isIdle) this.#carryOn(now);
    const news = this.#news;
    this.#news = { events: [], newLogLines: [], messages: [] };
    return news;
  }

  screen(): Screen {
    const busy = !this.isIdle;
    const status = busy ? `✻ Working… (${this.#polls}s · ↓ ${this.#polls * 310} tokens)` : '✻ Worked for 4m 12s';
    const input = promptRows(this.#draft);
    const foot = ['', status, '', RULE, ...input, RULE, busy ? '  esc to interrupt' : '  ? for shortcuts'];
    const lines = [...this.#rows, ...foot].slice(-ROWS);
    return { cols: COLS, lines, cursor: { row: lines.length - 3, col: Math.max(2, input.at(-1)?.length ?? 0) } };
  }

  type(text: string, now: number): void {
    this.#draft += text;
    if (this.#stall) this.#stall.typedAt ??= now;
  }

  press(key: string, now: number): void {
    const text = this.#draft;
    this.#draft = '';
    if (key !== 'enter' || !text) return;
    this.prompts++;
    this.#print(promptRows(text));
    this.#emit(now, { kind: 'prompt', text });
    if (this.#stall?.deaf) this.#emit(now, { kind: 'turn_end' });
    else this.#stall = undefined;
  }

  #carryOn(now: number): void {
    const filesChanged: string[] = [];
    for (let count = 0; count < STEPS_PER_POLL; count++) {
      const { say, action, output, file } = this.#work.next();
      const id = `toolu_${this.#polls}_${count}`;
      const files = file ? [file] : [];
      filesChanged.push(...files);
      this.#emit(now, { kind: 'say', text: say }, { kind: 'call', id, action });
      this.#emit(now, { kind: 'result', id, step: { action, output: output.join('\n') }, files });
      this.#print([`● ${say}`]);
      const shown = output.slice(-SHOWN_OUTPUT_LINES).map((line, row) => `${row === 0 ? '  ⎿  ' : '     '}${line}`);
      this.#print([`● ${action}`, ...shown]);
    }
    this.#emit(now, { kind: 'tokens', used: 40_000 + (this.#polls % 50) * 900, window: 200_000 });
    if (filesChanged.length > 0) this.#news.workspace = { digest: `tree-${this.#polls}`, filesChanged };
    if (this.#polls++ % POLLS_PER_MESSAGE === 0) {
      this.#news.messages.push({ from: this.name, to: '#team', text: this.#work.sentence(), at: now });
    }
    if (!this.#stall) return;
    const text = `Next I'll update the remaining callers. ${this.#work.sentence()}`;
    this.#print([`● ${text}`]);
    this.#emit(now, { kind: 'say', text }, { kind: 'turn_end', text });
    this.#stall.shownAt = now;
  }

  #emit(at: number, ...events: AgentEvent[]): void {
    this.#news.events.push(...events.map((event) => ({ ...event, at })));
  }

  #print(rows: string[]): void {
    this.#rows = [...this.#rows, '', ...rows].slice(-ROWS);
    this.#news.newLogLines.push(...rows);
  }
}

function promptRows(text: string): string[] {
  const rows = text.match(new RegExp(`\\S.{0,${COLS - 5}}(?=\\s|$)`, 'gm')) ?? [''];
  return rows.map((row, index) => `${index === 0 ? '❯' : ' '} ${row}`.trimEnd());
}
