const WORDS = `account address archive audit balance basket batch billing branch bucket buffer cache campaign carrier
  catalog channel checkout client column comment contract coupon courier credit currency cursor customer deposit device
  discount document draft export factor filter folder forecast gateway grant group header import index invoice journal
  label ledger license locale lookup manifest margin member metric mirror module notice offer order outlet package
  parcel partner payment payout period pickup policy price profile queue quote range rebate receipt record refund region
  report request review route sample schedule segment sensor service shelf shipment signal source stock stream supplier
  survey tariff tenant ticket transfer upload vendor version voucher wallet weight window zone`.split(/\s+/);
const VERBS = 'apply build collect compute describe find format load merge parse resolve save sort split'.split(' ');

/** One tool call, with what the agent said before it. */
export interface WorkStep {
  say: string;
  action: string;
  output: string[];
  file?: string;
}

/** Make-believe coding that keeps getting somewhere: search, read, edit, test. The same seed gives the same work. */
export class Work {
  #state: number;
  #steps = 0;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  next(): WorkStep {
    const [file, symbol] = [this.#file(), this.#symbol()];
    const say = this.sentence();
    const lines = (count: number, line: () => string): string[] => Array.from({ length: count }, line);
    switch (this.#steps++ % 4) {
      case 0:
        return {
          say,
          action: `Bash(grep -rn ${symbol} src)`,
          output: lines(4, () => `${this.#file()}:${this.#code()}`),
        };
      case 1:
        return { say, action: `Read(${file})`, output: lines(12, () => this.#code()) };
      case 2:
        return { say, action: `Update(${file})`, output: [`Updated ${file}`, ...lines(5, () => this.#code())], file };
      default: {
        const tests = lines(5, () => `✓ ${this.#symbol()} keeps the ${this.#word()} of each ${this.#word()}`);
        return { say, action: `Bash(npm test -- ${file})`, output: [...tests, `Tests  ${5 + this.#steps} passed`] };
      }
    }
  }

  sentence(): string {
    return `The ${this.#word()} ${this.#word()} comes from ${this.#symbol()}, so I'll check the ${this.#word()} next.`;
  }

  #code(): string {
    return `const ${this.#word()} = ${this.#symbol()}(${this.#word()}.${this.#word()}, ${this.#below(900)});`;
  }

  #file(): string {
    return `src/${this.#word()}/${this.#word()}-${this.#word()}.ts`;
  }

  #symbol(): string {
    const capitalized = (): string => this.#word().replace(/^./, (letter) => letter.toUpperCase());
    return `${VERBS[this.#below(VERBS.length)]}${capitalized()}${capitalized()}`;
  }

  #word(): string {
    return WORDS[this.#below(WORDS.length)] ?? '';
  }

  #below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }
}
