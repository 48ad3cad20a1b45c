import { expect, it } from 'vitest';
import { eventsOf, kinds, only } from './support.ts';

const read = (...lines) => eventsOf('codex', ...lines);
const item = (payload) => ({ type: 'response_item', payload });
const event = (type, more = {}) => ({ type: 'event_msg', payload: { type, ...more } });
const calls = (call_id, name, input) =>
  item({ type: 'function_call', call_id, name, arguments: JSON.stringify(input) });
const returns = (call_id, state, text) =>
  item({
    type: 'function_call_output',
    call_id,
    output: `Command: sh -c 'a\nb'\nChunk ID: 1a\nWall time: 1 seconds\nProcess ${state}\nOutput:\n${text}`,
  });
const steps = (events) => only('result', events).map(({ step }) => step);

it('reads polls as waits, and the last as the result of the command', () => {
  const poll = (id) => calls(id, 'write_stdin', { session_id: 7, chars: '' });
  const running = 'running with session ID 7';
  const events = read(
    calls('a', 'exec_command', { cmd: 'make' }),
    returns('a', running, 'cc one'),
    poll('b'),
    returns('b', running, ''),
    poll('c'),
    returns('c', 'exited with code 2', 'no rule'),
  );
  expect(steps(events)).toMatchObject([
    { kind: 'wait' },
    { kind: 'wait' },
    { kind: 'shell', action: 'make', output: 'cc one\nno rule', failed: true },
  ]);
  expect(only('call', events).map(({ tool, quick }) => [tool, quick])).toEqual([
    ['shell', true],
    ['wait', undefined],
    ['wait', undefined],
  ]);
});

it('gives one batch to calls made before any result', () => {
  const run = (id) => calls(id, 'exec_command', { cmd: 'ls' });
  const done = (id) => returns(id, 'exited with code 0', '');
  expect(steps(read(run('a'), run('b'), done('a'), done('b'), run('c'), done('c'))).map(({ batch }) => batch)).toEqual([
    'a',
    'a',
    'c',
  ]);
});

it('reads a plan from a script', () => {
  const input = 'await tools.update_plan({plan: [{step: "Parse (a: b)", status: "pending"}]});';
  const events = read(
    item({ type: 'custom_tool_call', name: 'exec', call_id: 'a', input }),
    item({ type: 'custom_tool_call_output', call_id: 'a', output: '{}' }),
  );
  expect(events.at(-1).items).toEqual([{ id: '1', text: 'Parse (a: b)', done: false }]);
});

it('ends a turn in plan mode with the plan, and a question', () => {
  const events = read(
    event('item_completed', { item: { type: 'Plan', text: 'Split it' } }),
    event('task_complete', { last_agent_message: null }),
  );
  expect(events).toMatchObject([
    { kind: 'turn_end', text: 'Split it' },
    { kind: 'dialog', question: true },
  ]);
});

it('opens a question for request_user_input', () => {
  const events = read(calls('a', 'request_user_input', { questions: [{ question: 'Which tax?' }] }));
  expect(events.at(-1)).toMatchObject({ kind: 'dialog', question: true, text: 'Which tax?' });
});

it("keeps a fork's own id, and tells /compact from a full context", () => {
  const header = (id) => ({ type: 'session_meta', payload: { id, forked_from_id: id === 'fork' && 'parent' } });
  expect(read(header('fork'), header('parent'))).toMatchObject([{ sessionId: 'fork' }]);
  const events = read({ type: 'compacted' }, event('user_message', { message: 'Go' }), { type: 'compacted' });
  expect(only('compaction', events).map(({ manual }) => manual)).toEqual([true, false]);
});

it("takes only an interruption for a person's word", () => {
  expect(
    kinds(read(event('turn_aborted', { reason: 'interrupted' }), event('turn_aborted', { reason: 'replaced' }))),
  ).toEqual(['interrupted', 'turn_end']);
});
