import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../src/domain/duration.ts';
import { TASK_CHARS } from '../../../src/record/task.ts';
import { prompt, result, session } from '../../support/events.ts';
import { claude, watch } from '../../support/watch.ts';

function firstRun() {
  const agent = session();
  agent.see(0, {
    runId: 'first',
    sessionId: 'a',
    events: [{ kind: 'session_start', sessionId: 'a' }, prompt(), result('ls')],
  });
  return agent;
}

describe('a new process in the same place', () => {
  it("is not given the last one's task, and takes its own", () => {
    const agent = firstRun();
    agent.see(MINUTE, { runId: 'second', sessionId: 'b' });
    expect(agent.situation().task).toBeUndefined();
    agent.events(2 * MINUTE, prompt('Write the docs'));
    expect(agent.situation()).toMatchObject({ task: 'Write the docs', earlierTask: undefined });
  });

  it.each([
    ['resumes its conversation', { sessionId: 'a' }, {}],
    ['is our own restart', { sessionId: 'b' }, { startedByUs: true }],
  ])('keeps the task if it %s', (_, seen, context) => {
    const agent = firstRun();
    agent.see(MINUTE, { runId: 'second', ...seen }, context);
    expect(agent.situation().task).toBe('Fix the cart');
  });
});

it('keeps a long task whole, with its line breaks, and says when it cannot', () => {
  const task = Array.from({ length: 600 }, (_, n) => `${n}. Keep requirement number ${n} (refunds) in mind`).join('\n');
  const [agent, flooded] = [session(), session()];
  agent.hooks(0, prompt(task));
  flooded.see(0, { task: 'x '.repeat(TASK_CHARS) });
  expect(agent.situation()).toMatchObject({ task, taskCut: undefined });
  expect(flooded.situation().taskCut).toBe(true);
});

describe('what a person adds to a task', () => {
  const SPEC = 'Keep each entry as it was. '.repeat(500).trim();
  const cases = (count) => Array.from({ length: count }, (_, at) => `Also cover case ${at}`);

  function told(additions) {
    const agent = firstRun();
    for (const [at, text] of additions.entries()) agent.events((at + 1) * MINUTE, prompt(text));
    return agent;
  }

  it('is kept whole', () => {
    const additions = [SPEC, ...cases(12)];
    expect(told(additions).situation()).toMatchObject({ followUps: additions, taskCut: undefined });
  });

  it.each([
    ['too long', [SPEC.repeat(4)]],
    ['too long together', [1, 2, 3, 4].map((at) => `${at}. ${SPEC}`)],
    ['too many', cases(60)],
  ])('is said to be cut when it is %s, even after a redirect', (_, additions) => {
    const agent = told(additions);
    expect(agent.situation().taskCut).toBe(true);
    agent.events(100 * MINUTE, { kind: 'interrupted' }, prompt('Use pnpm'), result('pnpm i'));
    expect(agent.situation()).toMatchObject({ task: 'Use pnpm', taskCut: true });
  });

  it('keeps the interrupted task when a redirect is seen in part, and then whole', () => {
    const agent = firstRun();
    agent.events(MINUTE, { kind: 'interrupted' }, prompt(`${SPEC.slice(0, 900)}… +9 lines`));
    agent.events(2 * MINUTE, prompt(SPEC));
    expect(agent.situation()).toMatchObject({ task: SPEC, followUps: undefined, earlierTask: 'Fix the cart' });
  });
});

it.each(['tidy the cart (refactor)', 'see the ticket (ref bcdfg)', '[Progress Tracker] Carry on. (ref bcdfg)'])(
  'takes the draft "%s" for a person\'s, since we sent no such reference',
  (draft) => {
    const agent = watch();
    agent.remind('kxqfb');
    expect(agent.see(claude([], { draft }))).toMatchObject({ condition: 'unsent_input', hazard: 'draft' });
  },
);

describe('an interruption', () => {
  const interrupted = { events: [{ kind: 'interrupted' }] };

  it("is ours just after our Escape, and a person's once we have spoken since", () => {
    const agent = firstRun();
    expect(agent.see(MINUTE + 1000, interrupted, { stoppedByUsAt: MINUTE }).hold).toBeUndefined();
    agent.events(MINUTE + 2000, prompt('[Progress Tracker] Carry on. (ref kxqfb)'));
    expect(agent.see(MINUTE + 9000, interrupted, { stoppedByUsAt: MINUTE }).hold?.by).toBe('escape');
  });

  it('holds through a notice of background work, but not through work that a refusal with advice led to', () => {
    const [woken, advised] = [firstRun(), firstRun()];
    for (const agent of [woken, advised]) agent.events(MINUTE, { kind: 'interrupted', refused: true });
    const call = { kind: 'call', action: 'make clean' };
    expect(woken.events(2 * MINUTE, { kind: 'prompt', text: '', by: 'background' }, call).hold?.by).toBe('refusal');
    expect(advised.events(2 * MINUTE, call).hold).toBeUndefined();
  });
});
