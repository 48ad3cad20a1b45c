import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { call, prompt, recorded, result, session, turnEnd } from '../../support/events.ts';

function play(events) {
  const agent = session();
  const verdict = agent.events(Math.max(...events.map(({ at }) => at)), ...events);
  const situation = agent.situation();
  const actions = situation.steps.map((step) => step.action?.split(/\s/, 2).join(' ') ?? 'reply');
  return { verdict, situation, actions, count: agent.stepCount() };
}

const untilExit = (events) => events.filter(({ kind }) => kind !== 'session_end');

it.each(['claude', 'codex', 'gemini'])("gives the same steps through %s's hooks as through its transcript", (cli) => {
  for (const source of ['hooks', 'transcript']) {
    const { actions, situation } = play(recorded(`${cli}-finished.${source}`));
    expect(actions).toEqual([expect.any(String), 'git log', expect.any(String), 'npm test', 'reply']);
    expect(situation.filesChanged).toEqual([expect.stringMatching(/src\/cart\.js$/)]);
    expect(situation.lastMessage).toMatch(/^Totals are now rounded/);
  }
});

describe.each([
  ['claude-finished', 'done'],
  ['claude-subagent-compact', 'idle'],
  ['codex-finished', 'done'],
  ['gemini-finished', 'done'],
])('%s', (name, condition) => {
  const hooks = untilExit(recorded(`${name}.hooks`));
  const transcript = recorded(`${name}.transcript`);
  const alone = play(transcript);

  it('counts each step and prompt once, however late the transcript is read', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 30_000 }), (lag) => {
        const arrival = (event) => event.at + (event.fromHook ? 0 : lag);
        const both = play([...hooks, ...transcript].sort((a, b) => arrival(a) - arrival(b)));
        expect([both.actions, both.count]).toEqual([alone.actions, alone.count]);
        expect([both.situation.task, both.situation.followUps]).toEqual([
          alone.situation.task,
          alone.situation.followUps,
        ]);
        expect(both.verdict.condition).toBe(condition);
      }),
      { seed: 1, numRuns: 60, examples: [[0], [5], [50], [500]] },
    );
  });
});

it.each(['hooks', 'transcript'])("shows Codex's rejected patches as failures through its %s", (source) => {
  expect(play(recorded(`codex-failing-edit.${source}`)).verdict.condition).toBe('error_loop');
});

it("takes a limit's exact reset from the transcript, and its stated one from the hook", () => {
  const [hooks, transcript] = [recorded('claude-usage-limit.hooks'), recorded('claude-usage-limit.transcript')];
  expect(play(hooks).verdict.resetAt).toBe(Date.parse('2026-12-25T08:23:00Z'));
  expect(play([...hooks, ...transcript]).verdict).toMatchObject({
    hazard: 'limit_wait',
    condition: 'rate_limited',
    resetAt: 1798186989000,
    selfRecovering: true,
    count: 1,
  });
});

it('comes to rest when the transcript has a call that the hooks lost', () => {
  const agent = session();
  agent.hooks(0, prompt(), turnEnd('Done.'));
  const verdict = agent.events(1, prompt(), call('ls', 'a'), result('ls', 'ok', 'a'), turnEnd('Done.'));
  expect(verdict).toMatchObject({ busy: false, condition: 'done' });
});

it('stays small through a long session', () => {
  const agent = session();
  for (let i = 0; i < 400; i++) {
    const action = `run ${i} ${'x'.repeat(900)}`;
    agent.hooks(i, call(action, `lost${i}`), result(`other ${i}`, 'y'.repeat(2000), `id${i}`));
  }
  expect(agent.size()).toBeLessThan(20_000);
});
