import { describe, expect, it } from 'vitest';
import { unwrap } from '../../../../src/record/steps/envelope.ts';
import { play, run, times } from './support.ts';

const each = (wrap) => (steps) => steps.map(({ action, output, code }, i) => run(action, wrap(output, code, i)));
const PROMPT = 'dev@box:/app$';
const screens = (steps) =>
  steps.map(({ action }, i) => {
    const rows = steps.slice(0, i + 1).flatMap((step) => [`${PROMPT} ${step.action}`, step.output].filter(Boolean));
    return run(action, [...rows.slice(-9), PROMPT].join('\n'));
  });
const step = (action, output, code = 0) => ({ action, output, code });

describe.each([
  ['tags', each((text, code) => `<returncode>${code}</returncode>\n<output>\n${text}\n</output>`)],
  ['JSON', each((output, exit_code, i) => JSON.stringify({ output, metadata: { exit_code, duration_seconds: i } }))],
  ['notes', each((text, code) => `${text}\n[Working directory: /app]\n[Command finished with exit code ${code}]`)],
  ['a stock line', each((text) => `${text || 'The command did not produce any output.'}\n(Open file: none)\nbash-$`)],
  ['a budget', each((text, _, i) => `${text}\nYou have ${50 - i} turns left.`)],
  ['whole screens', screens],
])('outputs wrapped in %s', (_, wrap) => {
  const reading = times(4, (i) => step(`cat ${i}.md`, `Chapter ${i} is about part ${i} of the cart`));
  const refused = step('npm ci', 'Error: the registry timed out', 1);

  it.each([
    ['loop', times(3, () => step('git status -s', 'M cart.js'))],
    ['error_loop', times(4, (i) => step(`migrate --step ${i}`, 'Error: no database', 1))],
  ])('still show a %s', (condition, steps) => {
    expect(play(wrap([...reading, ...steps])).last).toMatchObject({ condition });
  });

  it.each([
    ['searches that find nothing', times(6, (i) => step(`grep -r name${i} .`, '', 1))],
    ['silent edits', times(6, (i) => step(`sed -i 's|old${i}|new${i}|' cart.js`, ''))],
    ['a retry that passes', [refused, refused, step('npm ci', 'added 412 packages')]],
  ])('show nothing wrong in %s', (_, steps) => {
    expect(play(wrap([...reading, ...steps])).firstAt).toBe(-1);
  });
});

it.each([
  '[(1, 2)]',
  '[Epoch 3 of 10]',
  '[Error: no database]',
  '# Notes\n$ npm test\nfine',
  'the child process gave up and exited with code 3',
])('leaves %j as it is', (text) => {
  expect(unwrap('cat notes', text)).toEqual({ text });
});
