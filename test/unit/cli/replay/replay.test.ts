import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { run } from '../../../../cli/replay/index.ts';
import { claude, prompt } from '../../../support/watch.ts';

const folder = mkdtempSync(join(tmpdir(), 'replay-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

let count = 0;
function file(content) {
  const path = join(folder, `file-${count++}`);
  writeFileSync(path, Array.isArray(content) ? content.map((line) => JSON.stringify(line)).join('\n') : content);
  return path;
}

async function replay(args, config = {}) {
  const [out, errors] = [[], []];
  vi.spyOn(console, 'log').mockImplementation((text) => out.push(text));
  vi.spyOn(console, 'error').mockImplementation((text) => errors.push(text));
  const code = await run(['--config', file([config]), ...args]);
  return {
    code,
    text: out.join('\n'),
    errors,
    results: args.includes('--json') ? out.map((line) => JSON.parse(line)) : [],
  };
}

const HANGING = claude([prompt('Fix the parser')], { spinner: '✻ Baking… (3s · ↓ 9 tokens)' }).screen.lines.join(
  '\r\n',
);
const V2 = [{ version: 2, width: 80, height: 24 }, [1, 'o', HANGING], [400, 'o', '']];
const V3 = [{ version: 3, term: { cols: 40, rows: 24 } }, [0.5, 'r', '80x24'], [0.5, 'o', HANGING], [399, 'm', '']];

describe('replay', () => {
  it.each([
    ['version 2', V2],
    ['version 3', V3],
  ])('plays a cast of %s on a virtual clock', async (_, cast) => {
    const path = file(cast);
    const [result] = (await replay(['--json', path])).results;
    expect(Object.keys(result).join()).toBe(
      'id,status,condition,confidence,reason,evidence,recommendation,safeToType,actions',
    );
    expect(result).toMatchObject({ id: path, status: 'stuck', condition: 'hung' });
    expect(result.actions).toEqual([{ type: 'escalate', at: 330_000, reason: expect.any(String) }]);
  });

  it('tries other thresholds', async () => {
    const { results } = await replay(['--json', file(V2)], { hungThreshold: '10m' });
    expect(results).toMatchObject([{ condition: 'working', actions: [] }]);
  });

  it('prints a timeline', async () => {
    const { text } = await replay([file(V2)]);
    expect(text).toMatch(/0:00:30 {2}working.*0:05:30 {2}hung.*would escalate.*end {2}hung/s);
  });

  it('gives one result for each case, in which no time passes', async () => {
    const step = { action: 'npm test', output: 'Error: no such file', say: null };
    const cases = [
      { id: 'a', task: 'Fix it', steps: Array(6).fill(step) },
      { id: 2, steps: [step] },
      { id: 'c', steps: [] },
    ];
    const saved = `\ufeff${cases.map((each) => JSON.stringify(each)).join('\r\n')}\r\n\r\n`;
    const { results } = await replay(['--json', file(saved)], { idleThreshold: '1s', hungThreshold: '1s' });
    expect(results.map(({ id, condition }) => `${id} ${condition}`)).toEqual([
      'a error_loop',
      '2 working',
      'c working',
    ]);
  });

  it.each([
    ['dated', '2026-12-24T23:58:00Z read a.ts\n2026-12-25T00:10:00Z edit a.ts'],
    ['across midnight', '[23:58:00] read a.ts\n[00:10:00] edit a.ts'],
    ['JSON', '{"ts":1798156680,"msg":"read a.ts"}\n{"ts":1798157400,"msg":"edit a.ts"}'],
  ])("keeps a log's own time: %s", async (_, log) => {
    const [result] = (await replay(['--json', file(log)])).results;
    expect(result.condition).toBe('working');
    expect(result.actions[0]).toMatchObject({ type: 'remind', at: 330_000 });
  });

  it('reads a log with no times, and a cast whose recorder was killed', async () => {
    const cut = `${V2.map((line) => JSON.stringify(line)).join('\n')}\n[401,"o","unfini`;
    const { results } = await replay(['--json', file('Error: disk full\n'.repeat(250)), file(cut)]);
    expect(results.map(({ condition }) => condition)).toEqual(['error_loop', 'hung']);
  });

  it.each([
    [() => join(folder, 'missing'), 'there is no such file'],
    [() => folder, 'it is a folder'],
    [() => file(' \n'), 'it is empty'],
    [() => file(Buffer.from([137, 80, 0, 0, 1])), 'not a text file'],
    [() => file('{\n  "version": 1\n}\n'), 'one JSON document'],
    [() => file([{ version: 2, width: 0, height: 24 }]), 'no usable size'],
    [() => file([V2[0], 'junk', V2[1]]), 'line 2 is not an asciicast event'],
    [() => file([V2[0], [1e12, 'o', 'x']]), 'check its times'],
    [() => file(V2.slice(1)), 'header is missing'],
    [() => file('{"version":2,"width":80,"hei'), 'header is missing or cut short'],
    [() => file([{ id: 'b', steps: [{ action: 1 }] }]), 'line 1 is not a case'],
  ])('names what is wrong with bad file %#, and goes on to the next', async (path, fault) => {
    const { code, errors, results } = await replay(['--json', path(), file(V2)]);
    expect(code).toBe(1);
    expect(errors).toEqual([expect.stringContaining(fault)]);
    expect(results).toHaveLength(1);
  });

  it('replays the cases around a bad one', async () => {
    const { code, errors, results } = await replay([
      '--json',
      file('{"id":1,"steps":[]}\n{"id":2,"st\n{"id":3,"steps":[]}'),
    ]);
    expect({ code, errors }).toEqual({ code: 1, errors: [expect.stringContaining('line 2 is not JSON')] });
    expect(results.map(({ id }) => id)).toEqual(['1', '3']);
  });

  const lines = V2.map((line) => JSON.stringify(line));
  it.each([
    ['cut inside a character', Buffer.from(`${lines.join('\n')}\n[401,"o","─`).subarray(0, -1)],
    ['that starts with a blank line', `\n${lines.join('\n')}`],
    ['with carriage returns alone', lines.join('\r')],
    ['saved as UTF-16', Buffer.from(`\ufeff${lines.join('\r\n')}`, 'utf16le')],
  ])('reads a cast %s', async (_, content) => {
    expect((await replay(['--json', file(content)])).results).toMatchObject([{ condition: 'hung', confidence: 60 }]);
  });

  it("renders a terminal's raw output, but reads a coloured log as lines", async () => {
    const { lines: rows } = claude([prompt('Fix the parser'), '● Which parser do you mean?']).screen;
    const frame = rows
      .map((row, at) => `\x1b[${at + 1};1H${row}`)
      .reverse()
      .join('');
    const log = '\x1b[31mError: disk full\x1b[0m\n'.repeat(30);
    const { results } = await replay(['--json', file(frame.repeat(3)), file(log)]);
    expect(results.map(({ condition }) => condition)).toEqual(['asking', 'error_loop']);
  });

  it("reads a broker's snapshot", async () => {
    const snapshot = { cols: 80, cursor: [2, 13], screen: 'started\n> half typed\n' };
    const { results } = await replay(['--json', file(JSON.stringify({ snapshot }, null, 1))]);
    expect(results).toMatchObject([{ condition: 'unsent_input', safeToType: false }]);
  });

  it('needs a file', async () => {
    await expect(replay([])).rejects.toThrow('at least one FILE');
  });
});

describe('a transcript that is not as it was written', () => {
  const lines = [
    { parentUuid: null, type: 'user', message: { content: 'Add tax' } },
    { parentUuid: 'a', type: 'assistant', message: { content: [{ text: 'Which rate?' }], stop_reason: 'end_turn' } },
  ].map((line) => JSON.stringify(line));

  it.each(['\r', '\r\n'])('is read with %j for a line end', async (end) => {
    const { results, errors } = await replay(['--json', file(lines.join(end))]);
    expect([results[0].condition, errors]).toEqual(['asking', []]);
  });

  it('is read without a damaged line, which is named', async () => {
    const { code, results, errors } = await replay(['--json', file([lines[0].slice(9), ...lines].join('\n'))]);
    expect([code, results[0].condition]).toEqual([0, 'asking']);
    expect(errors).toEqual([expect.stringContaining('1 damaged line, the first at line 1')]);
  });

  it.each([
    [lines.map((line) => line.slice(0, -1)).join('\n'), 'no message in it is whole'],
    ['{\n  "sessionId": "s",\n  "messages": [\n    {', 'cut short'],
  ])('is refused when nothing in it can be read (%#)', async (text, fault) => {
    expect(await replay([file(text)])).toMatchObject({ code: 1, errors: [expect.stringContaining(fault)] });
  });
});
