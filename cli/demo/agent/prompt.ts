const PROMPT = '> ';
const CLEAR_LINE_KEY = '\x15';

/** A small terminal interface, like an agent CLI's: output scrolls above an input line that always takes typing. */
export class Prompt {
  #draft = '';
  #rowsDrawn = 1;
  #onKey: ((key: string) => void) | undefined;

  constructor(onMessage: (text: string) => void) {
    process.stdin.setRawMode(true).setEncoding('utf8');
    process.stdin.on('data', (keys: string) => {
      for (const key of keys) this.#press(key, onMessage);
      if (!this.#onKey) this.print();
    });
    process.stdin.on('close', () => process.exit(0));
  }

  print(...lines: string[]): void {
    const input = PROMPT + this.#draft;
    this.#replaceInput([...lines, input]);
    this.#rowsDrawn = Math.ceil(input.length / process.stdout.columns);
  }

  /** Shows a dialog in place of the input line. As in the real CLIs, the first key that arrives answers it. */
  ask(lines: string[]): Promise<string> {
    this.#replaceInput([...lines, '']);
    this.#rowsDrawn = 1;
    return new Promise((resolve) => {
      this.#onKey = resolve;
    });
  }

  closeDialog(): void {
    this.#onKey = undefined;
  }

  #press(key: string, onMessage: (text: string) => void): void {
    if (this.#onKey) {
      this.#onKey(key);
      this.#onKey = undefined;
    } else if (key === '\r') {
      const message = this.#draft.trim();
      this.#draft = '';
      if (!message) return;
      this.print(PROMPT + message);
      onMessage(message);
    } else if (key === CLEAR_LINE_KEY) this.#draft = '';
    else if (key >= ' ' || key === '\n') this.#draft += key === '\n' ? ' ' : key;
  }

  #replaceInput(lines: string[]): void {
    const up = this.#rowsDrawn > 1 ? `\x1b[${this.#rowsDrawn - 1}A` : '';
    process.stdout.write(`${up}\r\x1b[J${lines.join('\r\n')}`);
  }
}
