import { appendFileSync, copyFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TerminalLog } from '../../../../cli/host/backends/terminal-log.ts';
import { anchorAt, recordedCount } from '../../../../cli/host/backends/tmux-log.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { followLog, lastLines, recordLog } from '../../../../cli/host/log.ts';
import { readTail, wholeLines } from '../../../../cli/host/system/tail.ts';
import { scratchFolder } from '../../../support/program.ts';

const numbered = (from, to) => Array.from({ length: to - from }, (_, index) => `line ${from + index}`);

function follow(path) {
  let position: unknown;
  return () => {
    let text = '';
    for (let tail = { more: true }; tail?.more; ) {
      tail = readTail(path, position, wholeLines);
      position = tail?.position ?? position;
      text += tail?.bytes ?? '';
    }
    return text;
  };
}

describe('tailing a file', () => {
  const ROTATIONS = {
    none() {},
    renamed: (path) => renameSync(path, `${path}.1`),
    'renamed to another name': (path) => renameSync(path, path.replace('a.log', 'old.txt')),
    'copied and truncated'(path) {
      copyFileSync(path, `${path}.1`);
      writeFileSync(path, '');
    },
    'replaced by a copy of itself'(path) {
      copyFileSync(path, `${path}.tmp`);
      renameSync(`${path}.tmp`, path);
    },
  };

  it.each(Object.keys(ROTATIONS))('loses and repeats nothing when it is %s', (kind) => {
    const path = join(scratchFolder(), 'a.log');
    const read = follow(path);
    expect(read()).toBe('');
    writeFileSync(path, 'one\ntw');
    expect(read()).toBe('one\n');
    appendFileSync(path, 'o\nthree\n');
    ROTATIONS[kind](path);
    appendFileSync(path, 'four, which is longer than all before\n');
    expect(read()).toBe('two\nthree\nfour, which is longer than all before\n');
    expect(read()).toBe('');
  });

  it('follows the renamed file until the new one is begun', () => {
    const path = join(scratchFolder(), 'a.log');
    const read = follow(path);
    writeFileSync(path, 'one\n');
    read();
    renameSync(path, `${path}.1`);
    appendFileSync(`${path}.1`, 'two\n');
    expect(read()).toBe('two\n');
    appendFileSync(`${path}.1`, 'three\n');
    writeFileSync(path, 'one\n');
    expect(read()).toBe('three\none\n');
  });

  it.each(['x\n', 'a longer line than before\n'])('starts again when it is rewritten as %j', (text) => {
    const path = join(scratchFolder(), 'a.log');
    const read = follow(path);
    writeFileSync(path, 'one\n');
    read();
    writeFileSync(path, text);
    expect(read()).toBe(text);
  });

  it('gets past a line too long to hold', () => {
    const path = join(scratchFolder(), 'a.log');
    const read = follow(path);
    writeFileSync(path, 'one\n');
    read();
    appendFileSync(path, `${'x'.repeat(5_000_000)}\ntwo\n`);
    expect(read().endsWith('\ntwo\n')).toBe(true);
  });
});

describe('a raw terminal log', () => {
  const LINES = [
    ...numbered(0, 40),
    `wide ${'界'.repeat(100)}`,
    `wrapped ${'a b '.repeat(60)}end`,
    ...numbered(40, 70),
  ];
  const BYTES = Buffer.from(LINES.map((line) => `Thinking…\r\x1b[K\x1b[1m${line}\x1b[0m\r\n`).join(''));

  it('gives the same lines wherever the writes and the restarts of the host fall', async () => {
    const cuts = fc.array(fc.tuple(fc.nat(BYTES.length), fc.boolean()), { maxLength: 12 });
    const property = fc.asyncProperty(cuts, async (points) => {
      const path = join(scratchFolder(), 'a.log');
      const journal = new Journal(':memory:');
      let log = new TerminalLog(journal, 'A');
      let written = 0;
      for (const [at, restarts] of [...points.sort((a, b) => a[0] - b[0]), [BYTES.length, false]]) {
        appendFileSync(path, BYTES.subarray(written, at));
        written = at;
        await log.read(path, false);
        if (restarts) log = new TerminalLog(journal, 'A');
      }
      expect(lastLines(journal, 'A', 1000)).toEqual(LINES);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('dates the last output by the file, however late the host comes to read it', async () => {
    const path = join(scratchFolder(), 'a.log');
    const journal = new Journal(':memory:');
    writeFileSync(path, 'done\r\n> ');
    utimesSync(path, 1_700_000_000, 1_700_000_000);
    await new TerminalLog(journal, 'A').read(path, false);
    expect(journal.recall('lastOutputAt', 'A')).toBe(1_700_000_000_000);
  });

  it('does not scroll two billion times because an agent printed that count', async () => {
    const path = join(scratchFolder(), 'a.log');
    const journal = new Journal(':memory:');
    writeFileSync(path, 'before\r\n\x1b[2000000000Safter');
    await new TerminalLog(journal, 'A').read(path, false);
    expect(lastLines(journal, 'A', 9)).toEqual(['before', 'after']);
  });

  it('takes any bytes', async () => {
    const path = join(scratchFolder(), 'a.log');
    const journal = new Journal(':memory:');
    const log = new TerminalLog(journal, 'A');
    for (const bytes of fc.sample(fc.uint8Array({ minLength: 500, maxLength: 2000 }), { seed: 1, numRuns: 30 })) {
      appendFileSync(path, bytes);
      await log.read(path, false);
    }
    appendFileSync(path, '\x18\x1bc\r\nsane again\r\n');
    await log.read(path, true);
    expect(lastLines(journal, 'A', 1)).toEqual(['sane again']);
  });
});

it('follows each line once, and no spinner', () => {
  const journal = new Journal(':memory:');
  recordLog(journal, 'A', [], ['old']);
  const news = followLog(journal, 'A');
  const steps = [
    [[], ['old', 'ha', '1s']],
    [[], ['old', 'half', '2s']],
    [['old'], ['half', 'same', '3s']],
    [[], ['half', 'same', '4s']],
    [['half', 'same', 'same'], ['5s']],
  ];
  expect(steps.flatMap(([finished, live]) => recordLog(journal, 'A', finished, live) ?? news())).toEqual([
    'half',
    'same',
    'same',
  ]);
});

it.each([
  ['has grown', numbered(0, 80), 50],
  ['has dropped its top', numbered(30, 90), 20],
  ['has been cleared', numbered(200, 260), 0],
])("finds its place in a pane's history that %s", (_, lines, recorded) => {
  expect(recordedCount(lines, anchorAt(numbered(0, 60), 50))).toBe(recorded);
});
