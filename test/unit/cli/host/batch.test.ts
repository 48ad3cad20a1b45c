import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fillBatch } from '../../../../cli/host/batch.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { MAX_POLL_BYTES, pollReplySchema } from '../../../../src/relays/monitoring/protocol.ts';
import { scratchFolder } from '../../../support/program.ts';

const TIMING = { now: 10_000, skew: 0 };
const head = (name, runSeq = 0) => ({ observation: { name, process: 'running' }, runSeq });
const said = (text, at = 1000) => ({ kind: 'say', text, at });
const texts = ({ agents }) => agents.flatMap((agent) => agent.events ?? []).map((event) => event.text);

it('answers a repeated cursor again, and a newer one with only the news, across a restart', () => {
  const path = join(scratchFolder(), 'journal.sqlite');
  let journal = new Journal(path);
  expect(() => new Journal(path)).toThrow('locked');
  journal.append('A', 'events', [said('one')]);
  journal.setLatest('A', 'task', 'Fix it');
  const first = fillBatch(journal, [head('A')], undefined, TIMING);
  expect(first.agents).toMatchObject([{ task: 'Fix it', events: [said('one')] }]);

  journal.append('A', 'events', [said('two')]);
  const lost = fillBatch(journal, [head('A')], first.cursor, TIMING);
  journal.close();
  journal = new Journal(path);
  journal.setLatest('A', 'task', 'Fix it');
  const again = fillBatch(journal, [head('A')], first.cursor, TIMING);
  expect(again).toEqual(lost);
  expect([texts(again), again.agents[0].task]).toEqual([['two'], undefined]);
  expect(texts(fillBatch(journal, [head('A')], again.cursor, TIMING))).toEqual([]);
  journal.close();
});

it('replays nothing when its state has been wiped and the transcript is read again', () => {
  const { cursor } = fillBatch(new Journal(':memory:'), [], undefined, TIMING);
  const journal = new Journal(':memory:');
  journal.append('A', 'events', [said('told', 9000), said('new', 11_000)]);
  expect(texts(fillBatch(journal, [head('A')], cursor, { now: 12_000, skew: 0 }))).toEqual(['new']);
});

it('carries 500 busy agents over several polls, each under the cap, with nothing lost or doubled', () => {
  const journal = new Journal(':memory:');
  const names = Array.from({ length: 500 }, (_, index) => `Agent ${index}`);
  const written = [];
  for (const name of names) {
    const events = Array.from({ length: 8 }, (_, index) => said(`${name} ${index} ${'é'.repeat(300)}`));
    journal.append(name, 'events', events);
    journal.setLatest(name, 'screen', { cols: 80, lines: Array(24).fill('─'.repeat(80)) });
    written.push(...events.map((event) => event.text));
  }
  const replies = [];
  do {
    replies.push(
      fillBatch(
        journal,
        names.map((name) => head(name)),
        replies.at(-1)?.cursor,
        TIMING,
      ),
    );
  } while (replies.at(-1).agents.some((agent) => agent.unread));

  expect(replies.length).toBeGreaterThan(1);
  for (const reply of replies) {
    expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThan(1.01 * MAX_POLL_BYTES);
    expect(pollReplySchema.parse(reply).agents).toHaveLength(500);
  }
  expect(replies.flatMap(texts).sort()).toEqual(written.sort());
  expect(replies.flatMap((reply) => reply.agents).filter((agent) => agent.screen)).toHaveLength(500);
});

it("puts times on the caller's clock", () => {
  const journal = new Journal(':memory:');
  const skew = -5 * 3_600_000;
  journal.append('A', 'events', [said('past', 4000), said('from a clock that has been set back', 99_000)]);
  journal.append('A', 'heartbeats', [{ receivedAt: 7000, status: 'active' }]);
  journal.append('A', 'messages', [{ from: 'B', to: 'A', text: 'Hi', at: 8000 }]);
  expect(fillBatch(journal, [head('A')], undefined, { now: 10_000, skew }).agents[0]).toMatchObject({
    events: [{ at: 4000 + skew }, { at: 10_000 + skew }],
    heartbeats: [{ receivedAt: 7000 + skew }],
    messages: [{ at: 8000 + skew }],
  });
});

it("does not hold an earlier run's steps and log against the new one", () => {
  const journal = new Journal(':memory:');
  journal.append('A', 'events', [said('looping')]);
  journal.append('A', 'newLogLines', ['FATAL']);
  journal.endRun('A');
  const runSeq = journal.head;
  journal.append('A', 'newLogLines', ['started']);
  const [agent] = fillBatch(journal, [head('A', runSeq)], 'not a cursor', TIMING).agents;
  expect([agent.events, agent.newLogLines]).toEqual([undefined, ['started']]);
});
