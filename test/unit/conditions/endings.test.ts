import { describe, expect, it } from 'vitest';
import { claudePrompt, tools } from '../../../src/clis/claude/tools.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { call, prompt, result, session, turnEnd } from '../../support/events.ts';

const worked = [prompt(), result('cat cart.js', 'export const total = 1')];
const plan = (...done) => ({
  kind: 'plan',
  items: done.map((each, n) => ({ id: `${n}`, text: `Part ${n}`, done: each })),
});
const running = (kind, inMs) => ({ kind: 'background', id: kind, running: kind, inMs });
const REPORT = `${'The helper rounds each line before it adds them up. '.repeat(9)}`;

function judged(time, ...events) {
  const agent = session();
  agent.events(0, ...events);
  return agent.at(time);
}

describe("an agent's own to-do list", () => {
  it.each([
    ['open, under brief words', [...worked, plan(true, false), turnEnd('The helper is in place.')], 'idle'],
    ['open, under a full report', [...worked, plan(true, false), turnEnd(REPORT)], 'done'],
    ['open, from an earlier task', [...worked, { ...plan(false), at: -1 }, turnEnd('The helper is in place.')], 'done'],
    ['written and never begun', [prompt(), plan(false, false), turnEnd('That is the order.')], 'idle'],
    ['written in prose and never begun', [prompt(), turnEnd('Plan:\n1. Read the cart\n2. Round it')], 'idle'],
    [
      'written because a plan was asked for',
      [prompt('Plan the cart work'), turnEnd('Plan:\n1. Read it\n2. Round it')],
      'done',
    ],
  ])('%s', (_, events, condition) => {
    expect(judged(MINUTE, ...events).condition).toBe(condition);
  });

  it('confirms an ending when it is all ticked off', () => {
    expect(judged(0, ...worked, plan(true), turnEnd('The helper is in place.'))).toMatchObject({
      condition: 'done',
      confidence: 90,
    });
  });
});

describe('background work', () => {
  it.each([
    ['a subagent', running('agent'), "Next I'll merge its findings.", 'paused'],
    ['a shell', running('shell'), 'The build has started.', 'paused'],
    ['a dev server behind finished work', running('shell'), 'Fixed, and the tests pass.', 'done'],
    ['a question, which outranks it', running('agent'), 'Which port should I use?', 'asking'],
  ])('%s', (_, work, words, condition) => {
    expect(judged(30 * MINUTE, ...worked, work, turnEnd(words)).condition).toBe(condition);
  });

  it.each([
    ['a shell', running('shell'), 'escalate'],
    ['a schedule', running('schedule'), 'none'],
    ['a wake-up that is still to come', running('schedule', DAY), 'none'],
    ['a wake-up that never came', running('schedule', MINUTE), 'escalate'],
  ])('that is %s, hours later', (_, work, recommendation) => {
    expect(judged(3 * HOUR, ...worked, work, turnEnd('It has started.'))).toMatchObject({
      condition: 'paused',
      recommendation,
    });
  });

  it('is a wait until its end has woken the agent', () => {
    const agent = session();
    agent.events(0, ...worked, running('agent'), turnEnd('It has started.'));
    expect(agent.events(MINUTE, { kind: 'background', id: 'agent' }).condition).toBe('paused');
    expect(agent.events(MINUTE, { ...prompt(''), by: 'background' }, turnEnd('It is finished.')).condition).toBe(
      'done',
    );
  });

  it("includes a lead's teammates, whose messages are no person's prompts", () => {
    const agent = session();
    const from = (body) =>
      claudePrompt(`<teammate-message teammate_id="docs" color="red">\n${body}\n</teammate-message>`);
    agent.events(0, ...worked, ...tools.Agent.effects({}, 'Spawned successfully.\nagent_id: docs@shop'));
    expect(agent.events(1, ...from('Half of it is written.'), turnEnd('One agent remains.')).condition).toBe('paused');
    expect(agent.events(2, ...from('{"type":"idle_notification"}'), turnEnd('All done.')).condition).toBe('done');
    expect(agent.situation().task).toBe('Fix the cart');
  });

  it("does not add up a schedule's runs, which hooks report as plain prompts", () => {
    const agent = session();
    for (let run = 0; run < 12; run++) {
      const check = [prompt('Check the deploy'), result('./status', 'deploy 41 is on its way')];
      expect(agent.hooks(run * 5 * MINUTE, ...check).condition).toBe('working');
      agent.hooks(run * 5 * MINUTE + SECOND, { ...turnEnd('No change.'), scheduled: true });
    }
  });
});

it.each([
  [prompt(), 'Waiting.', 'idle'],
  [prompt('Is the cart rounded?'), 'Yes.', 'done'],
  [prompt(), 'ok', 'idle'],
])('reads the one-word answer to %j, "%s", as %s', (asked, word, condition) => {
  expect(judged(MINUTE, asked, turnEnd(word)).condition).toBe(condition);
});

it.each([
  ['The totals are rounded, and the tests pass.', 'done'],
  ['Now let me write the tests:', 'hung'],
])('ends a turn that is not marked, on "%s", as %s, and only after a while', (text, condition) => {
  const events = [...worked, { kind: 'say', text, mayBeLast: true }];
  expect([judged(3 * MINUTE, ...events).condition, judged(HOUR, ...events).condition]).toEqual(['working', condition]);
});

describe('a call that stays open', () => {
  const edit = { ...call('Edit cart.js', 'a'), quick: true };

  it('is taken for an approval where no source shows dialogs: a label first, then an alert, and nothing typed', () => {
    const waiting = { condition: 'permission_prompt', safeToType: false };
    expect(judged(4 * MINUTE, prompt(), edit)).toMatchObject({ ...waiting, recommendation: 'none' });
    expect(judged(10 * MINUTE, prompt(), edit)).toMatchObject({ ...waiting, recommendation: 'escalate' });
    expect(judged(DAY, prompt(), call('make', 'b'))).toMatchObject({ recommendation: 'escalate', safeToType: false });
  });

  it('is not, behind a slow call or while the CLI says that it is busy', () => {
    expect(judged(10 * MINUTE, prompt(), call('make', 'b'), edit).condition).toBe('working');
    expect(judged(10 * MINUTE, prompt(), edit, { kind: 'status', state: 'busy' }).condition).toBe('working');
  });

  it('is one at once when the CLI says so', () => {
    expect(judged(MINUTE, prompt(), call('make', 'b'), { kind: 'status', state: 'permission' })).toMatchObject({
      condition: 'permission_prompt',
      recommendation: 'escalate',
      subject: 'make',
    });
  });
});

it.each([
  ['Your credits are exhausted.', 'unknown', 'quota'],
  ['Something about your plan.', 'account_on_hold', 'auth'],
  ['It may not exist.', 'model_not_found', 'auth'],
  ['Selected model is at capacity.', undefined, 'api_errors'],
])('reads the error "%s" (%s) as %s', (text, code, condition) => {
  expect(judged(0, prompt(), { kind: 'api_error', text, code }).condition).toBe(condition);
});

it("does not take a session's end that overtakes its last stop for a crash", () => {
  const agent = session();
  expect(agent.hooks(0, ...worked, { kind: 'session_end', onPurpose: false }).recommendation).toBe('none');
  expect(agent.at(MINUTE)).toMatchObject({ condition: 'exited', recommendation: 'escalate' });
  agent.hooks(SECOND, turnEnd('Fixed.'));
  expect(agent.condition(MINUTE)).toBe('done');
});
