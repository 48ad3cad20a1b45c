import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { run } from '../../../../cli/audit/index.ts';
import { linesOf, MAX_LINE_BYTES } from '../../../../cli/audit/lines.ts';
import { progressBar } from '../../../../cli/audit/progress.ts';
import { openRecordings } from '../../../../cli/replay/open.ts';
import { replay } from '../../../../cli/replay/replay.ts';
import { parseConfig } from '../../../../src/config/parse.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../src/domain/duration.ts';
import { scratchFolder } from '../../../support/program.ts';
import { claudeReply, codexCount, codexLine, T0 } from '../../../support/requests.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

let serial = 0;

/** A Claude Code session, written step by step. Each reply costs $0.0045. */
class Session {
  lines = [];
  constructor(
    public at = T0,
    public more = {},
  ) {
    this.user('Round the cart totals to cents');
  }
  user(content) {
    const timestamp = new Date(this.at).toISOString();
    this.lines.push(JSON.stringify({ type: 'user', timestamp, message: { content }, ...this.more }));
    return this;
  }
  reply(content, stop, after = 5 * SECOND) {
    this.at += after;
    this.lines.push(claudeReply(++serial, this.at, {}, { content: [content], stop, ...this.more }));
  }
  call(name, input, takes = SECOND, output = `result ${serial} of step ${serial.toString(36)}x`) {
    const id = `call_${serial}`;
    this.reply({ type: 'tool_use', id, name, input }, 'tool_use');
    this.at += takes;
    return this.user([{ type: 'tool_result', tool_use_id: id, content: output }]);
  }
  finish() {
    this.reply({ type: 'text', text: 'Done. All tests pass.' }, 'end_turn');
    return this;
  }
}

const QUESTION = { questions: [{ question: 'Round half up, or to even?' }] };

function setUp(files) {
  const home = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content.lines?.join('\n') ?? content);
  }
  vi.stubEnv('HOME', home);
  for (const name of Object.keys(process.env).filter((key) => /_(?:HOME|DIR)$/.test(key))) vi.stubEnv(name, '');
  const print = async (...args) => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    expect(await run(args)).toBe(0);
    return log.mock.lastCall[0];
  };
  return { home, print, json: async (...paths) => JSON.parse(await print('--json', ...paths)) };
}

const PROJECT = '.claude/projects/-shop';

it("finds each CLI's transcripts, and says what was lost, what it cost, and what would have been done", async () => {
  const codex = [
    codexLine(T0, 'session_meta', { id: 'c' }),
    codexLine(T0, 'turn_context', { model: 'home-made' }),
    codexCount(T0 + 1, 1050),
  ];
  const { json, print, home } = setUp({
    [`${PROJECT}/a.jsonl`]: new Session().call('AskUserQuestion', QUESTION, 2 * HOUR).finish(),
    [`${PROJECT}/b.jsonl`]: new Session().call('Edit', { file_path: 'cart.js' }, 3 * DAY).finish(),
    '.codex/sessions/2026/03/02/rollout-c.jsonl': codex.join('\n'),
  });
  const before = readdirSync(home, { recursive: true });
  const result = await json();
  expect(result).toMatchObject({
    sessions: 3,
    lostMs: 10 * HOUR,
    lost: [{ cause: 'person', count: 2, conditions: { asking: 2 * HOUR, permission_prompt: 8 * HOUR } }],
    usage: { outputTokens: 450, costUsd: null },
    tracker: { escalate: 2, remind: 0, interrupt: 0, restart: 0 },
  });
  expect(result.workingMs).toBeLessThan(MINUTE);
  expect(result.knownCostUsd).toBeCloseTo(4 * 0.0045, 9);
  const text = await print();
  expect(text).toMatch(/Waiting for a person +10h +2 times/);
  expect(text).toContain('$0.02+ API-equivalent');
  expect(text).toContain(`~/${PROJECT}/b.jsonl`);
  expect(text.split('\n').length).toBeLessThan(25);
  expect(readdirSync(home, { recursive: true })).toEqual(before);
});

it('counts nothing as lost in healthy work, in a rest after it, or after the last line', async () => {
  const session = new Session().call('Bash', { command: 'npm run build' }, 8 * MINUTE).finish();
  session.at += DAY;
  session
    .user('Now the tax')
    .reply({ type: 'tool_use', id: 'last', name: 'AskUserQuestion', input: QUESTION }, 'tool_use');
  const result = await setUp({ [`${PROJECT}/a.jsonl`]: session }).json();
  expect(result).toMatchObject({ lostMs: 0, tracker: { escalate: 0, remind: 0 }, suggestions: [] });
  expect(result.workingMs).toBe(8 * MINUTE + 15 * SECOND);
});

it("counts a resumed session's copy once, and a subagent's file as its parent's work", async () => {
  const first = new Session().call('AskUserQuestion', QUESTION, HOUR).finish();
  const resumed = new Session(T0 + DAY).call('Task', { prompt: 'Check the callers' }, 50 * MINUTE).finish();
  resumed.lines.unshift(...first.lines);
  const subagent = new Session(T0 + DAY + 6 * SECOND, { isSidechain: true, agentId: 'sub' });
  for (let n = 0; n < 24; n++) subagent.call('Bash', { command: `node check-${n}.js` }, 2 * MINUTE - 5 * SECOND);
  const { json } = setUp({
    [`${PROJECT}/a.jsonl`]: first,
    [`${PROJECT}/b.jsonl`]: resumed,
    [`${PROJECT}/b/subagents/agent-sub.jsonl`]: subagent,
  });
  expect(await json()).toMatchObject({
    sessions: 2,
    lostMs: HOUR,
    usage: { outputTokens: 2800 },
    tracker: { escalate: 1 },
  });
});

it('does not call a command left open a stall, since it may have waited for approval', async () => {
  const session = new Session()
    .call('Bash', { command: 'npm test' }, MINUTE)
    .call('Bash', { command: 'npm publish' }, 3 * HOUR)
    .finish();
  const { lost } = await setUp({ [`${PROJECT}/a.jsonl`]: session }).json();
  expect(lost).toMatchObject([{ cause: 'open_call', ms: 3 * HOUR }]);
});

it('would do just what replay would, on recorded sessions', async () => {
  const folder = 'test/fixtures/agent-events';
  const { json } = setUp({});
  let total = 0;
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.transcript.jsonl'))) {
    const moments = await replay(openRecordings(join(folder, name))[0], parseConfig('{}', {}));
    const steps = { escalate: 0, remind: 0, interrupt: 0, restart: 0 };
    for (const { type } of moments.flatMap(({ actions }) => actions)) total += Math.sign(++steps[type]);
    expect([name, (await json(join(folder, name))).tracker]).toMatchObject([name, steps]);
  }
  expect(total).toBeGreaterThan(0);
});

describe('suggestions', () => {
  const builds = (...minutes) =>
    minutes
      .reduce((session, each) => session.call('Bash', { command: 'make release' }, each * MINUTE), new Session())
      .finish();

  it('put commandThreshold above a build that is slow more than once', async () => {
    const { suggestions } = await setUp({ [`${PROJECT}/a.jsonl`]: builds(38, 40) }).json();
    expect(suggestions).toMatchObject([{ key: 'commandThreshold', value: '1h', current: '30m' }]);
    expect(parseConfig(JSON.stringify({ commandThreshold: suggestions[0].value }), {}).commandThreshold).toBe(HOUR);
  });

  it('make nothing of one long wait, which may have been for approval', async () => {
    expect((await setUp({ [`${PROJECT}/a.jsonl`]: builds(2, 90) }).json()).suggestions).toEqual([]);
  });
});

describe('bad input', () => {
  it('is named, and the rest is counted', async () => {
    const session = new Session().finish();
    session.lines.splice(1, 0, '{"type": "assis');
    const { json, home } = setUp({
      'logs/a.jsonl': session,
      'logs/b.jsonl': '{"level":"info"}\n\0\0',
      'logs/c.json': '{\n"a":',
    });
    const result = await json(join(home, 'logs'));
    expect(result).toMatchObject({ sessions: 1, damagedLines: 1, usage: { outputTokens: 100 } });
    expect(result.skipped.map(({ path }) => path.slice(-6))).toEqual(['.jsonl', 'c.json']);
  });

  it('fails where there is nothing to read', async () => {
    const { home } = setUp({ 'notes.txt': 'hello' });
    await expect(run([])).rejects.toThrow(/Found no transcript in .*\.claude/);
    await expect(run([join(home, 'gone')])).rejects.toThrow(/There is no file or folder/);
    await expect(run([join(home, 'notes.txt')])).rejects.toThrow(/notes\.txt: it holds no conversation/);
  });
});

it('reads lines across chunks and characters, and holds no huge one', () => {
  const long = 'é'.repeat(100_000);
  const { home } = setUp({ file: `a\n${long}\n${'x'.repeat(2 * MAX_LINE_BYTES)}\nlast` });
  expect([...linesOf(join(home, 'file'), () => {})]).toEqual(['a', long, undefined, 'last']);
});

it.each([
  [true, [expect.stringContaining('50% of 2 MB'), '\r\x1b[K']],
  [false, []],
])('draws its bar only on a terminal (%s)', (isTTY, drawn) => {
  const written = [];
  const bar = progressBar(2e6, { isTTY, write: (text) => written.push(text) });
  bar.advance(1e6);
  bar.end();
  expect(written).toEqual(drawn);
});
