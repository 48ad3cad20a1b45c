import { appendFileSync, constants, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Machine } from '../../../test/support/machine.ts';
import { Work } from './work.ts';

const RULE = '─'.repeat(120);
/** More than tmux keeps, so that every pane's history is full. */
const EARLIER_STEPS = 300;
const ERASE_FOOT = '\r\x1b[6A\x1b[J';

/** A process called `claude` in a real tmux pane and worktree. The benchmark draws its screen and writes its files. */
export class SimulatedPane {
  readonly transcript: string;
  readonly #folder: string;
  readonly #terminal: number;
  readonly #status: string;
  readonly #session: string;
  readonly #work: Work;
  #steps = 0;
  #frames = 0;

  static open(machine: Machine, count: number): SimulatedPane[] {
    machine.run([
      'sh',
      '-c',
      'mkdir -p bin && printf "#!/bin/sh\\nsleep 86400\\n" > bin/claude && chmod +x bin/claude',
    ]);
    const branches = Array.from({ length: count - 1 }, (_, index) => `task-${index + 1}`);
    return machine.repository('shop', ...branches).map((folder, index) => new SimulatedPane(machine, folder, index));
  }

  private constructor(machine: Machine, folder: string, index: number) {
    const open = index === 0 ? ['new-session', '-x', '120', '-y', '40'] : ['new-window'];
    const printed = ['-d', '-P', '-F', '#{pane_tty} #{pane_pid}', '-n', `agent-${index}`];
    const [tty = '', pid] = machine
      .tmux([...open, ...printed, '-c', folder, 'claude', '--verbose'])
      .trim()
      .split(' ');
    this.#folder = folder;
    this.#terminal = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY);
    this.#work = new Work(index);
    this.#session = `session-${index}`;
    this.#status = join(machine.home, '.claude/sessions', `${pid}.json`);
    this.transcript = join(machine.home, '.claude/projects', folder.replace(/\W/g, '-'), `${this.#session}.jsonl`);
    for (const path of [this.#status, this.transcript]) mkdirSync(dirname(path), { recursive: true });
    writeFileSync(this.#status, JSON.stringify({ sessionId: this.#session, status: 'busy' }));
    appendFileSync(this.transcript, this.#line('user', { content: `Rework the checkout. ${this.#work.sentence()}` }));
    for (let step = 0; step < EARLIER_STEPS; step++) this.step();
  }

  /** One tool call, on the screen, in the transcript and, for an edit, in the worktree. */
  step(): void {
    const { rows, lines, file } = this.nextStep();
    appendFileSync(this.transcript, lines);
    if (file) writeFileSync(join(this.#folder, `file-${this.#steps % 20}.ts`), rows.join('\n'));
    this.#draw(rows, true);
  }

  nextStep(): { rows: string[]; lines: string; file?: string } {
    const { say, action, output, file } = this.#work.next();
    const [, tool = '', argument] = /^(\w+)\((.*)\)$/.exec(action) ?? [];
    const id = `toolu_${++this.#steps}`;
    const input = tool === 'Bash' ? { command: argument } : { file_path: argument };
    const content = [
      { type: 'text', text: say },
      { type: 'tool_use', id, name: file ? 'Edit' : tool, input },
    ];
    const usage = { input_tokens: 40_000 + this.#steps, output_tokens: 200 };
    const lines =
      this.#line('assistant', { id: `msg_${id}`, content, usage, stop_reason: 'tool_use' }) +
      this.#line('user', { content: [{ type: 'tool_result', tool_use_id: id, content: output.join('\n') }] });
    const shown = output.map((line, row) => `${row === 0 ? '  ⎿  ' : '     '}${line}`);
    return { rows: ['', `● ${say}`, '', `● ${action}`, ...shown], lines, file };
  }

  spin(): void {
    this.#draw([], true);
  }

  finish(): void {
    const text = 'The checkout is reworked, and all 42 tests pass.';
    const message = { id: 'msg_last', content: [{ type: 'text', text }], stop_reason: 'end_turn' };
    appendFileSync(this.transcript, this.#line('assistant', message));
    writeFileSync(this.#status, JSON.stringify({ sessionId: this.#session, status: 'idle' }));
    this.#draw(['', `● ${text}`], false);
  }

  #line(type: string, message: object): string {
    return `${JSON.stringify({ type, sessionId: this.#session, timestamp: new Date().toISOString(), message })}\n`;
  }

  #draw(rows: string[], isBusy: boolean): void {
    const status = isBusy ? `✻ Working… (${this.#frames}s · ↓ ${++this.#frames * 31} tokens)` : '✻ Worked for 4m 12s';
    const foot = ['', status, '', RULE, '❯', RULE, isBusy ? '  esc to interrupt' : '  ? for shortcuts'];
    writeSync(this.#terminal, ERASE_FOOT + [...rows, ...foot].join('\n'));
  }
}
