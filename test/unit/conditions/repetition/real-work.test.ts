import { describe, expect, it } from 'vitest';
import { detectInSteps, detectInTaskStates, recordStep } from '../../../../src/conditions/repetition/index.ts';
import { contextAt, play, prompt, run, say, times } from './support.ts';

const NAMES = ['cart', 'orders', 'invoice', 'tax', 'stock', 'refund', 'coupon', 'login', 'search', 'mail'];
const shell = (action, output, failed?) => ({ kind: 'shell', action, output, failed });
const tool = (kind, action, output, more = {}) => ({ kind, action, output, ...more });
const edit = (file, words, output = 'Updated', failed?) =>
  tool('edit', `Edit ${file} ${words}`, output, { files: [file], failed });
const read = (i) =>
  tool('read', `Read ${NAMES[i]}.js`, `export function ${NAMES[i]}() is about ${NAMES[i]}`, {
    files: [`${NAMES[i]}.js`],
  });
const together = (batch, steps) => steps.map((step) => ({ ...step, batch }));
const running = (command) => times(6, () => tool('wait', `Waiting for ${command}`, ''));
const todos = (...items) =>
  tool('plan', `TodoWrite todos=${JSON.stringify(items.map(([content, status]) => ({ content, status })))}`, 'Saved');
const LONG = times(30, (i) => `line${i} of the header`).join(' ');
const STATUS = shell('git status --short', ' M src/cart.js');
const BROKEN = shell('npm test', 'TypeError: total is not a function', true);

describe('healthy repetition', () => {
  it.each([
    ['polls of a running command', times(4, () => running('make'))],
    [
      'a status check for each new request',
      times(6, (i) => [prompt(`Is ${NAMES[i]} committed?`), STATUS, say('Not yet, it is only changed.')]),
    ],
    ['similar edits that succeed', times(10, (i) => edit('cart.js', `${LONG} ${i}`))],
    ['the same edit in many files', times(10, (i) => edit(`${NAMES[i]}/package.json`, LONG))],
    ['a fan-out of subagents', times(8, (i) => tool('delegate', `Agent ${LONG} ${i}`, 'Launched'))],
    [
      'one failed batch',
      together(
        'a',
        times(8, (i) => edit('cart.js', NAMES[i], 'Error: read the file first', true)),
      ),
    ],
    [
      'one batch that is padded with a no-op',
      together(
        'a',
        times(5, () => shell('true', '')),
      ),
    ],
    [
      'the same slip in several files, each mended',
      times(6, (i) => [
        edit(`${NAMES[i]}.js`, 'x', 'Error: read the file first', true),
        read(i),
        edit(`${NAMES[i]}.js`, 'x'),
      ]),
    ],
    [
      'fresh to-do lists that share an item',
      times(4, (i) => [
        todos([NAMES[i], 'pending'], ['Test', 'pending']),
        todos([NAMES[i], 'completed'], ['Test', 'completed']),
      ]),
    ],
    [
      'ticking off a to-do list',
      times(9, (i) => tool('plan', `TaskUpdate status="completed" taskId="${i}"`, 'Updated')),
    ],
    [
      'runs of a schedule',
      times(12, () => [prompt('Check the site', 'schedule'), shell('curl -s site', 'fine'), say('No change.')]),
    ],
    ['searches with no match', times(8, (i) => shell(`rg -n "${LONG} ${i}" src`, '', true))],
    ['guesses at where a file is', times(6, (i) => ({ ...read(i), output: 'File does not exist.', failed: true }))],
    ['"Yes." to different questions', times(5, (i) => [prompt(`Is ${NAMES[i]} tested?`), say('Yes.')])],
    ['a word for each notice from the CLI', times(5, () => [prompt('', 'background'), say('Noted.')])],
    [
      'a check that fails for an old reason all through a task',
      times(7, (i) => [read(i), ...times(3, (n) => edit(`${NAMES[i]}.js`, `part ${n}`)), BROKEN]),
    ],
    ['four different fixes for one error', times(4, (i) => [edit('cart.js', NAMES[i]), BROKEN])],
  ])('is no loop: %s', (_, steps) => expect(play(steps).firstAt).toBe(-1));
});

describe('a real loop', () => {
  it.each([
    ['a new file read between the tries', times(4, (i) => [read(i), BROKEN]), 'error_loop'],
    ['a read and a fix between the tries', times(5, (i) => [read(i), edit('cart.js', NAMES[i]), BROKEN]), 'error_loop'],
    [
      'a read between failing edits',
      times(4, (i) => [read(i), edit('cart.js', NAMES[i], 'Error: no such text', true)]),
      'error_loop',
    ],
    ['polls inside each try', times(3, () => [...running(BROKEN.action), BROKEN]), 'error_loop'],
    ['the same failed batch again and again', times(4, (i) => together(`b${i}`, [BROKEN, STATUS])), 'error_loop'],
    [
      'a port in use, whoever is killed',
      times(5, (i) => [shell(`kill ${700 + i}`, ''), run('npm start', 'Port 3000 is already in use')]),
      'error_loop',
    ],
    [
      'output that differs only by its time',
      times(3, (i) => shell('./check', `179817817${i}.25${i} no orders`)),
      'loop',
    ],
    ['a script that keeps saying "continue"', times(6, () => [prompt('continue'), STATUS]), 'loop'],
    ['notices in mid-turn', times(3, () => [prompt('', 'background'), shell(':', '')]), 'loop'],
    ['"ok" to one question again and again', times(4, () => [prompt('Still working?'), say('ok')]), 'minimal_replies'],
    ['a command whose name only holds "poll"', times(3, () => run('apollo codegen', 'Generated')), 'loop'],
  ])('is found with %s', (_, steps, condition) => expect(play(steps).last?.condition).toBe(condition));

  it('is not held against a new instruction', () => {
    expect(play([...times(5, () => BROKEN), prompt('Try it once more'), BROKEN]).last).toBeUndefined();
  });
});

it("takes a tool's kind over its name", () => {
  const changes = (step) => play([step]).window.lastChange !== undefined;
  expect(
    [shell('write_stdin chars="y"', ''), run('write_stdin chars="y"', ''), tool('edit', 'amend a', '')].map(changes),
  ).toEqual([false, false, true]);
});

it.each([7, 9])('still finds a regression with a loopThreshold of %i', (loopThreshold) => {
  const steps = times(loopThreshold, (i) => [
    edit('cart.js', NAMES[i]),
    shell('npm test', `${i + 1} failed, ${20 - i} passed`, true),
  ]);
  expect(play(steps, { thresholds: { loopThreshold } })).toMatchObject({
    firstAt: steps.length - 1,
    last: { condition: 'regression' },
  });
  const { thresholds } = contextAt(0, { loopThreshold });
  expect(
    detectInTaskStates(
      times(6, () => ['build', 'test']),
      thresholds,
    )?.condition,
  ).toBe('regression');
});

it('goes on from a window that was stored before steps had rounds', () => {
  const { window } = play([BROKEN, BROKEN]);
  for (const trace of window.traces) delete trace.round;
  recordStep(window, BROKEN, 0);
  expect(detectInSteps(window, contextAt(0))).toMatchObject({ condition: 'error_loop', count: 3 });
});
