import type { Observation } from '../../../src/domain/observation.ts';

const COLS = 100;
const ROWS = 40;
const FOLDED_PAST = 800;
const RULE = '─'.repeat(COLS);
const WORDS = 'cart order tax coupon invoice basket refund ledger parcel stock price badge review vendor quota'.split(
  ' ',
);

const wrap = (first: string, text: string) =>
  (text.match(/\S.{0,95}(?=\s|$)|\S{96}/g) ?? ['']).map((row, index) => (index ? `  ${row}` : `${first} ${row}`));

/** An agent in a terminal that is drawn and behaves as Claude Code's does. */
export class SimAgent {
  name: string;
  task: string | undefined;
  process: Observation['process'] = 'running';
  run = 1;
  busy = false;
  input = '';
  dialog: string[] | undefined;
  /** Stands in for the spinner. */
  statusLine: string | undefined;
  footerNote = '';
  person = false;
  /** The relay lists it, but serves no screen. */
  unread = false;
  /** Whether polls too show a person at its terminal, as tmux's do. A broker's show it only to a fresh look. */
  seenByPolls: boolean | undefined;
  can = { type: true, message: false, stop: true, start: true, resume: true };
  /** Added to the next poll's observation, once. */
  extra: Partial<Observation> = {};
  /** What it does at each poll. */
  behaviour: ((agent: SimAgent) => void) | undefined;
  /** What it does on a message. By default it says that it will go on, and does not. */
  onMessage = (agent: SimAgent, _text: string) =>
    void agent.reply('Understood, I will get back to the remaining part.');
  onStart = (agent: SimAgent) => void agent.work();
  /** Every message submitted to it, and every launch, with what was typed where it should not have been. */
  received: string[] = [];
  launches: { message?: string; resumeSessionId?: string }[] = [];
  harm: string[] = [];
  escapes = 0;
  #rows: string[] = [];
  #steps = 0;
  #frames = 0;
  #tokens = 0;
  #lastPrompt = '';

  constructor(name: string, task: string | undefined) {
    this.name = name;
    this.task = task;
    this.#begin(task);
  }

  #begin(prompt: string | undefined) {
    this.#rows = [' ▐▛███▛█   Claude Code v2.1.0', ''];
    if (prompt) this.prompt(prompt);
  }

  print(...rows: string[]) {
    this.#rows = [...this.#rows, ...rows, ''].slice(-ROWS);
    return this;
  }

  prompt(text: string) {
    this.#lastPrompt = text;
    this.busy = true;
    return this.print(...wrap('❯', text));
  }

  call(command: string, ...output: string[]) {
    this.busy = true;
    this.#tokens += 9;
    return this.print(`● Bash(${command})`, ...output.map((row, index) => (index ? `     ${row}` : `  ⎿  ${row}`)));
  }

  /** A step that is unlike any before it. */
  advance() {
    const word = (n: number) => WORDS[Math.floor(this.#steps / WORDS.length ** n) % WORDS.length];
    this.#steps += 7;
    const name = `${word(0)}_${word(1)}_${word(2)}`;
    return this.call(`cat src/${name}.js`, `export function ${name}(${word(1)}) { return ${word(0)}${this.#steps}; }`);
  }

  rest() {
    Object.assign(this, { busy: false, behaviour: undefined, statusLine: undefined });
    return this.print('✻ Cooked for 8s');
  }

  reply(text: string) {
    return this.print(...wrap('●', text)).rest();
  }

  /** The CLI's own error, which ends the turn. */
  fail(banner: string) {
    return this.print(...wrap('∷', banner)).rest();
  }

  does(behaviour: SimAgent['behaviour']) {
    Object.assign(this, { behaviour, busy: true, statusLine: undefined });
    return this;
  }

  work() {
    return this.does((agent) => agent.advance());
  }

  stall() {
    return this.advance().reply('Next I will update the remaining callers.');
  }

  finish() {
    return this.advance().reply('The task is complete and all tests pass.');
  }

  loop() {
    return this.does((agent) => agent.call('grep -rn legacyTotal src', 'src/cart.js:12: // legacyTotal is gone'));
  }

  errorLoop() {
    let attempt = 0;
    const flags = ['', '--force', '--verbose', '--env test', '--retry', '--no-cache', '--fresh'];
    return this.does((agent) =>
      agent.call(
        `npm run migrate ${flags[attempt++ % flags.length]}`.trim(),
        'Error: Exit code 1',
        'Error: connect ECONNREFUSED db:5432',
      ),
    );
  }

  hang() {
    return this.advance().does(undefined);
  }

  /** A person's Escape. */
  interrupt() {
    Object.assign(this, { busy: false, behaviour: undefined, statusLine: undefined, dialog: undefined });
    return this.print('● Bash(rm -rf build)', '  ⎿  Interrupted · What should Claude do instead?');
  }

  /** A person's "No" at its dialog. */
  refuse() {
    this.extra.events = [{ kind: 'interrupted', refused: true }];
    return this.interrupt();
  }

  /** A person's `/exit`. */
  quit() {
    this.extra.events = [{ kind: 'session_end', onPurpose: true }];
    this.process = 'exited';
    return this;
  }

  askPermission() {
    this.does(undefined).dialog = [
      ' Bash command',
      '   rm -rf build',
      ' Do you want to proceed?',
      ' ❯ 1. Yes',
      '   2. No',
      ' esc to cancel',
    ];
    return this;
  }

  screen() {
    const spinner = this.statusLine ?? `✻ Baking… (${this.#frames++}s · ↓ ${this.#tokens} tokens)`;
    const footer = `  ⏵⏵ bypass permissions on (shift+tab to cycle)${this.busy ? ' · esc to interrupt' : ''}${this.footerNote}`;
    const input = this.input.length > FOLDED_PAST ? '[Pasted text #1]' : this.input;
    const bottom = this.dialog
      ? [RULE, ...this.dialog]
      : [...(this.busy || this.statusLine ? [spinner] : []), RULE, ...wrap('❯', input), RULE, footer];
    return { cols: COLS, lines: [...this.#rows, ...bottom].slice(-ROWS).map((row) => row.trimEnd()), dim: [] };
  }

  observe(): Observation {
    const { name, process, can } = this;
    const seen = { name, process, can, cli: 'claude', runId: `run-${this.run}`, sessionId: `session-${name}` };
    if (process === 'running' && this.unread) return { ...seen, unread: true };
    return process === 'running' ? { ...seen, screen: this.screen() } : seen;
  }

  type(text: string) {
    if (this.dialog || this.input || this.person)
      this.harm.push(`typed into ${this.dialog ? 'a dialog' : "a person's input"}`);
    this.input += text;
  }

  press(key: string) {
    if (this.dialog) return void this.harm.push(`pressed ${key} in a dialog`);
    if (key === 'clear') {
      if (!this.input.startsWith('[Progress Tracker]') && this.input !== this.#lastPrompt)
        this.harm.push('cleared a draft');
      this.input = '';
    } else if (key === 'escape') {
      this.escapes++;
      Object.assign(this, { busy: false, behaviour: undefined, statusLine: undefined, input: this.#lastPrompt });
      this.print('∷ Interrupted · What should Claude do instead?');
    } else if (this.input) {
      const text = this.input;
      this.input = '';
      this.received.push(text);
      this.prompt(text);
      this.onMessage(this, text);
    }
  }

  start(launch: SimAgent['launches'][number]) {
    if (this.process === 'running') this.harm.push('started twice');
    Object.assign(this, { process: 'running', dialog: undefined, input: '', behaviour: undefined, footerNote: '' });
    this.run++;
    this.launches.push(launch);
    this.#begin(launch.message ?? this.task);
    this.onStart(this);
  }
}
