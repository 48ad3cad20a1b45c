import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { cliHomesOf } from '../../../../cli/cli-homes.ts';
import { fillBatch } from '../../../../cli/host/batch.ts';
import { Transcripts } from '../../../../cli/host/context/transcripts.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { Roster } from '../../../../cli/host/roster.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { HOUR, MINUTE } from '../../../../src/domain/duration.ts';
import { scratchFolder } from '../../../support/program.ts';
import { claudeReply, codexCount, codexLine, T0 } from '../../../support/requests.ts';

/** Every poll is answered by a host that has just started. */
function setUp(cli = 'claude', folder = '.claude/projects/-shop') {
  const home = scratchFolder();
  const told = [];
  let cursor: unknown;
  const write = (name, text, how = appendFileSync) => {
    const path = join(home, folder, name);
    mkdirSync(dirname(path), { recursive: true });
    how(path, text);
  };
  const poll = async (sessionId, runId = '1', startedAt = T0) => {
    const journal = new Journal(join(home, 'journal.db'));
    const roster = new Roster(journal);
    roster.see({ name: 'Ann', process: 'running', cli, cwd: '/shop', runId, startedAt }, 'tmux', T0);
    roster.update('Ann', { sessionId });
    await new Transcripts(journal, roster, cliHomesOf(home, {})).read(roster.get('Ann'), new ProcessTable([]));
    const heads = [{ observation: { name: 'Ann', process: 'running' }, runSeq: 0 }];
    const reply = fillBatch(journal, heads, cursor, { now: Date.now(), skew: 0 });
    cursor = reply.cursor;
    told.push(...(reply.agents[0].spent ?? []));
    journal.close();
    return told.reduce((sum, { usage }) => sum + usage.outputTokens, 0);
  };
  return { write, poll, told };
}

const replies = (ids, from, more?) =>
  [...ids].map((id, n) => `${claudeReply(id, from + n * MINUTE, {}, more)}\n`).join('');

it('counts each reply once, wherever a restart cuts the file, and after the file is rewritten', async () => {
  const { write, poll } = setUp();
  const blocks = (id, n) => [5, 100].map((output_tokens) => `${claudeReply(id, T0 + n * MINUTE, { output_tokens })}\n`);
  const text = [...'abcdefghijkl'].flatMap(blocks).join('');
  for (let at = 0; at < text.length; at += 700) {
    write('s.jsonl', text.slice(at, at + 700));
    await poll('s');
  }
  expect(await poll('s')).toBe(1200);
  write('s.jsonl', `{}\n${text}${replies('z', T0 + HOUR)}`, writeFileSync);
  expect(await poll('s')).toBe(1300);
});

it("counts a long file from its start, in each reply's own hour, with its subagents", async () => {
  const { write, poll, told } = setUp();
  const padding = `${JSON.stringify({ padding: 'x'.repeat(100_000) })}\n`.repeat(12);
  write('s.jsonl', replies('a', T0) + padding + replies('b', T0 + 3 * HOUR));
  write('s/subagents/agent-1.jsonl', replies('c', T0 + HOUR, { isSidechain: true }));
  expect(await poll('s')).toBe(300);
  expect(told.map(({ at }) => (at - T0) / HOUR)).toEqual([0, 3, 1]);
});

it('leaves out what a session held before the agent came to it', async () => {
  const { write, poll } = setUp();
  const history = replies('ab', T0 - HOUR) + replies('c', T0);
  write('s.jsonl', history);
  expect(await poll('s')).toBe(100);

  const last = replies('d', T0 + MINUTE);
  write('s.jsonl', last);
  write('fork.jsonl', history + last + replies('e', T0 + 2 * MINUTE));
  expect(await poll('fork')).toBe(300);

  write('fork.jsonl', replies('f', T0 + 2 * HOUR));
  expect(await poll('fork', '2', T0 + HOUR)).toBe(400);
});

it("counts a Codex session's subagents and theirs, and no other session's", async () => {
  const { write, poll, told } = setUp('codex', '.codex/sessions/2026/03/02');
  const spawnedBy = (parent_thread_id) => ({ source: { subagent: { thread_spawn: { parent_thread_id } } } });
  const headers = {
    s: { source: 'cli' },
    child: spawnedBy('s'),
    review: { source: { subagent: 'review' }, parent_thread_id: 'child' },
    other: { source: 'cli' },
    stranger: spawnedBy('other'),
  };
  for (const [n, [id, header]] of Object.entries(headers).entries()) {
    const lines = [codexLine(T0, 'session_meta', { id, ...header }), codexCount(T0 + n * MINUTE, 1050)];
    write(`rollout-2026-03-02T09-0${n}-00-${id}.jsonl`, `${lines.join('\n')}\n`);
  }
  expect([await poll('s'), await poll('s')]).toEqual([150, 150]);
  expect(told.filter(({ gauges }) => gauges)).toHaveLength(1);
});

it("counts a Gemini session's subagents", async () => {
  const { write, poll } = setUp('gemini', '.gemini');
  const chat = (sessionId, kind) =>
    [
      { sessionId, projectHash: 'h', kind },
      { type: 'gemini', id: sessionId, timestamp: new Date(T0).toISOString(), tokens: { input: 10, output: 7 } },
    ]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join('');
  write('projects.json', JSON.stringify({ projects: { '/shop': 'shop' } }));
  write('tmp/shop/chats/session-2026-03-02T09-00-s.jsonl', chat('s', 'main'));
  write('tmp/shop/chats/s/child.jsonl', chat('child', 'subagent'));
  expect(await poll('s')).toBe(14);
});
