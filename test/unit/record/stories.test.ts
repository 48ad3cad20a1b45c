import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { SOURCES, tell } from '../../support/story.ts';

const TASK = 'Round the cart totals (refunds) to cents';
const thrice = (story, step) => [1, 2, 3].reduce(step, story);

describe.each(SOURCES.map((sources) => [sources.join(' and '), sources]))('one story, told by %s', (_, sources) => {
  const begin = () => tell(sources).asked(TASK).runs('cat cart.js', 'export const total = sum(items)');

  it.each([
    ['The totals are rounded, and the tests pass.', 'done', 'none'],
    ['Fixed. Want me to open a pull request?', 'done', 'none'],
    ['Should halves round up or to even?', 'asking', 'escalate'],
    ["The helper is in. Next I'll update its callers.", 'idle', 'remind'],
    ["CI is running. I'll merge once it's green.", 'paused', 'none'],
  ])('that ends "%s" is %s', (words, condition, recommendation) => {
    expect(
      begin()
        .ends(words)
        .after(10 * MINUTE),
    ).toMatchObject({ condition, recommendation, task: TASK });
  });

  it('that ends with neither a claim nor a promise is unconfirmed, and is left alone', () => {
    expect(begin().ends('The total is worked out in cart.js.').after(DAY)).toMatchObject({
      condition: 'done',
      recommendation: 'none',
      particulars: { unconfirmed: true, subject: 'The total is worked out in cart.js.' },
    });
  });

  it('of three compactions by a person at rest is idle', () => {
    const story = thrice(begin().ends("Next I'll update its callers."), (told) => told.isCompacted());
    expect(story.after(MINUTE)).toMatchObject({ condition: 'idle', recommendation: 'none' });
  });

  it('of three compactions at work is a full context, until the work is done', () => {
    const story = thrice(begin(), (told, n) => told.compacts().runs(`cat part${n}.js`, `the text of part ${n}`));
    expect(story.after(0)).toMatchObject({ condition: 'context_full', recommendation: 'restart' });
    expect(story.ends('DONE: the totals are rounded').after(DAY).condition).toBe('done');
  });

  it('of one error again and again is an error loop', () => {
    const story = thrice(begin(), (told) => told.runs('npm run migrate', 'Error: connection refused', true));
    expect(story.after(0)).toMatchObject({ condition: 'error_loop', recommendation: 'remind' });
  });

  it('of a long reply is never interrupted in its first minutes', () => {
    const verdict = begin().after(7 * MINUTE);
    expect([verdict.condition, verdict.recommendation]).toEqual(['hung', expect.stringMatching(/none|escalate/)]);
  });

  it.each([
    ['Credit balance is too low', 'billing_error', 'quota'],
    ['API Error: 529 Overloaded.', 'server_error', 'api_errors'],
  ])('of "%s" names its cause', (text, code, condition) => {
    expect(
      begin()
        .fails(text, code)
        .after(2 * MINUTE).condition,
    ).toBe(condition);
  });

  it("of a person's Escape is held until their redirect, which becomes the task", () => {
    const story = begin().isInterrupted();
    expect(story.after(HOUR)).toMatchObject({ condition: 'idle', recommendation: 'none', hold: { by: 'escape' } });
    expect(story.asked('Leave that, and write the docs').after(0)).toMatchObject({
      condition: 'working',
      hold: undefined,
      task: 'Leave that, and write the docs',
      earlierTask: TASK,
    });
  });

  it.each(['nice work, thank you', 'that saved my afternoon'])('keeps its task after "%s"', (remark) => {
    expect(begin().ends('Fixed.').asked(remark).ends('Glad to help.').after(0)).toMatchObject({
      condition: 'done',
      task: TASK,
    });
  });

  it('takes new work after the old for the task, and an answer for a part of it', () => {
    const story = begin().ends('Fixed.').asked('Now document it').runs('ls docs', 'cart.md').ends('In which language?');
    expect(story.asked('In French').after(0)).toMatchObject({ task: 'Now document it', followUps: ['In French'] });
  });

  it('tells apart two tasks that are made from one template', () => {
    const ticket = (name) => `${'Keep to the house rules, and run the tests. '.repeat(8)}Now fix the ${name}`;
    const story = tell(sources).asked(ticket('invoice')).runs('ls src', 'invoice.js').ends('Fixed.');
    expect(story.asked(ticket('cart')).runs('ls docs', 'cart.md').after(0).task).toMatch(/the\s+cart$/);
  });
});
