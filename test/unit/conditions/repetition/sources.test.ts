import { describe, expect, it } from 'vitest';
import { configSchema } from '../../../../src/config/schema.ts';
import { SECOND } from '../../../../src/domain/duration.ts';
import { DryRun } from '../../../../src/engine/dry-run.ts';
import { claude, prompt, START } from '../../../support/watch.ts';
import { run, times } from './support.ts';

const TASK = 'Fix the totals in the cart';
const GAP = 20 * SECOND;
const REFRAIN = 'I will now apply the fix. '.repeat(9).trim();

/** The engine's last analysis of a series of observations. */
function analyse(observations) {
  const dryRun = new DryRun(configSchema.parse({}));
  const seen = observations.map((observation, i) =>
    dryRun.step({ name: 'Cart', process: 'running', task: TASK, ...observation }, START + i * GAP),
  );
  return seen.at(-1).assessment.analysis;
}

const busy = (rows, i) => claude([prompt(TASK), ...rows], { spinner: `✻ Baking… (${20 * i}s · ↓ 120 tokens)` });
const events = (fromHook, ...list) => ({ events: list.map((event) => ({ ...event, fromHook })) });
const reported = (fromHook) => (steps) => [
  events(fromHook, { kind: 'prompt', text: TASK }),
  ...steps.map((step, i) =>
    events(fromHook, { kind: 'call', id: `${i}`, action: step.action }, { kind: 'result', id: `${i}`, step }),
  ),
];
const drawn = ({ action, output }) => [`● Bash(${action})`, `  ⎿  ${output}`];

describe.each([
  ['hooks', reported(true)],
  ['a transcript', reported(false)],
  ['a screen', (steps) => steps.map((_, i) => busy(steps.slice(0, i + 1).flatMap(drawn), i))],
])('steps from %s', (_, observe) => {
  const swap = (from, to) => run(`sed -i s/${from}/${to}/ cart.json`, '(No output)');
  const LONG = `query ${times(24, (i) => `-f${i}`).join(' ')}`;

  it.each([
    ['loop', /same step/, times(4, () => run('git status -s', 'M cart.js'))],
    ['loop', /nothing new/, times(6, (i) => run(`${LONG} -m${i}`, 'items: []'))],
    ['loop', /same 3 steps/, times(9, (i) => run(`cat ${i % 3}.js`, `let part${i % 3}`))],
    ['loop', /undoing/, times(3, () => [swap(5000, 8000), swap(8000, 5000)])],
    ['error_loop', /Different attempts/, times(4, (i) => run(`migrate --step ${i}`, 'Error: no database'))],
    ['regression', /More tests fail/, times(3, (i) => run('npm test', `${i + 1} failed, ${9 - i} passed`))],
    ['working', /progress/, times(6, (i) => run('npm test', `${9 - i} failed, ${i + 1} passed`))],
  ])('are read as %s: %s', (condition, reason, steps) => {
    expect(analyse(observe(steps))).toMatchObject({ condition, reason: expect.stringMatching(reason) });
  });
});

const NUDGES = ['continue', 'go on', 'carry on', 'proceed', 'keep going'];
const shown = (text) => [`● ${text}`, '✻ Cooked for 2s'];

describe.each([
  ...[true, false].map((fromHook) => [
    fromHook ? 'hooks' : 'a transcript',
    (replies) =>
      replies.map((text) => events(fromHook, { kind: 'prompt', text: 'continue' }, { kind: 'turn_end', text })),
  ]),
  [
    'a screen',
    (replies) =>
      replies.map((_, i) => claude(replies.slice(0, i + 1).flatMap((text, n) => [prompt(NUDGES[n]), ...shown(text)]))),
  ],
])('replies from %s', (_, observe) => {
  it.each([
    ['loop', /without doing anything/, times(5, () => 'I will now apply the fix to the cart.')],
    ['loop', /same sentence/, [REFRAIN]],
    ['minimal_replies', /say nothing/, ['.', 'ok', '.']],
  ])('are read as %s: %s', (condition, reason, replies) => {
    expect(analyse(observe(replies))).toMatchObject({ condition, reason: expect.stringMatching(reason) });
  });
});

describe('a reply that is still being written', () => {
  it.each([
    ['a screen', busy([`● ${REFRAIN}`], 1)],
    [
      'a transcript',
      events(
        false,
        { kind: 'prompt', text: TASK },
        { kind: 'say', text: REFRAIN },
        { kind: 'call', id: '1', action: 'ls' },
        { kind: 'result', id: '1', step: run('ls', 'a.js') },
      ),
    ],
  ])('is a loop when it repeats a sentence on %s', (_, observation) => {
    expect(analyse([observation])).toMatchObject({ condition: 'loop', reason: expect.stringMatching(/same sentence/) });
  });
});

describe('relay messages', () => {
  const send = (text, i) => ({ messages: [{ from: 'Cart', to: 'Lead', text, at: START + i * GAP }] });

  it('are a loop when one is sent again and again, but not when its figures move', () => {
    expect(analyse(times(3, (i) => send('The workers are idle', i))).condition).toBe('loop');
    expect(analyse(times(6, (i) => send(`${i} of the workers are idle`, i))).condition).toBe('working');
  });
});

describe('task states', () => {
  const state = (currentTask, digest = 'same') => ({ workspace: { digest, filesChanged: [], currentTask } });
  const swings = times(3, () => [state('implement'), state('review')]);

  it('are a regression while they swing to and fro', () => {
    expect(analyse(swings).condition).toBe('regression');
  });

  it('are none while each swing leaves new work, or once the agent has moved on', () => {
    expect(analyse(times(8, (i) => state(i % 2 ? 'review' : 'implement', `tree ${i}`))).condition).toBe('working');
    expect(analyse([...swings, ...reported(true)(times(3, (i) => run(`cat ${i}.js`, `let part${i}`)))]).condition).toBe(
      'working',
    );
  });
});

describe('context and hangs', () => {
  const turn = { kind: 'prompt', text: TASK };
  const tokens = (used) => events(false, { kind: 'tokens', used, window: 200_000 });

  it.each([
    ['context_low', [events(false, turn), tokens(60_000), tokens(140_000)]],
    ['context_low', [{ contextPercentLeft: 70 }, { contextPercentLeft: 30 }]],
    [
      'context_full',
      [
        events(true, turn),
        ...times(3, () => [
          events(true, { kind: 'compaction', finished: false }),
          events(true, { kind: 'compaction', finished: true }),
        ]),
      ],
    ],
    ['hung', times(18, (i) => busy([], i))],
  ])('is read as %s', (condition, observations) => {
    expect(analyse(observations).condition).toBe(condition);
  });
});
