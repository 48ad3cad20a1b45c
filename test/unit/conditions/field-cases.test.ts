import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { watch } from '../../support/watch.ts';

const SCREENS = readFileSync(new URL('../../fixtures/field-cases/screens.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const screenOf = (name) => ({ screen: SCREENS.find((each) => each.name === name).screen });

it.each([
  ['background-agents-running', 18 * MINUTE, 'paused', 'none'],
  ['background-wait-never-ends', 50 * MINUTE, 'paused', 'none'],
  ['background-wait-never-ends', HOUR, 'paused', 'escalate'],
  ['teammate-awaits-lead', 40 * MINUTE, 'permission_prompt', 'escalate'],
  ['codex-waits-for-subagents', 18 * MINUTE, 'working', 'none'],
  ['codex-waits-for-subagents', 2 * HOUR, 'hung', 'escalate'],
  ['codex-at-capacity', 2 * MINUTE, 'api_errors', 'remind'],
  ['tool-call-printed-as-text', 5 * MINUTE, 'idle', 'remind'],
  ['question-in-chinese', 2 * MINUTE, 'asking', 'escalate'],
])('reads %s, %i ms on, as %s, for which it advises %s', (name, after, condition, recommendation) => {
  const agent = watch();
  agent.see(screenOf(name));
  expect(agent.see({}, after)).toMatchObject({ condition, recommendation });
});

it.each([140, 80])('does not take our reminder, queued in a hung Codex at %i columns, for its answer', (cols) => {
  const agent = watch();
  const opening = '[Progress Tracker] Your last step has shown nothing new for 5m. Do not wait on it: use a timeout';
  agent.sent.push({ ref: 'kxqfb', text: `${opening} (ref kxqfb)`, at: agent.now });
  agent.see(screenOf(`codex-queued-reminder-${cols}`));
  expect(agent.see({}, 5 * MINUTE)).toMatchObject({
    condition: 'hung',
    busy: true,
    work: 'unfinished',
    receipts: { kxqfb: 'delivered' },
  });
});
