import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { call, prompt, recorded, result, turnEnd, watch } from './watch.ts';

function play(events) {
  const agent = watch();
  const end = Math.max(...events.map(({ at }) => at));
  const news = agent.events(end, ...events);
  return { ...agent, news, end, actions: agent.steps.map((step) => step.action?.split(/\s/, 2).join(' ') ?? 'reply') };
}

const untilExit = (events) => events.filter(({ kind }) => kind !== 'session_end');

it.each(['claude', 'codex', 'gemini'])("gives the same steps through %s's hooks as through its transcript", (cli) => {
  for (const source of ['hooks', 'transcript']) {
    const { actions, news, view, end } = play(recorded(`${cli}-finished.${source}`));
    expect(actions).toEqual([expect.any(String), 'git log', expect.any(String), 'npm test', 'reply']);
    expect(news.files).toEqual([expect.stringMatching(/src\/cart\.js$/)]);
    expect(view(end).rest.lastWords).toMatch(/^Totals are now rounded/);
  }
});

describe.each([
  ['claude-finished', 'turn_end'],
  ['claude-subagent-compact', 'interrupted'],
  ['codex-finished', 'turn_end'],
  ['gemini-finished', 'turn_end'],
])('%s', (name, cause) => {
  const hooks = untilExit(recorded(`${name}.hooks`));
  const transcript = recorded(`${name}.transcript`);
  const alone = play(transcript);

  it('counts each step and prompt once, however late the transcript is read', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 30_000 }), (lag) => {
        const arrival = (event) => event.at + (event.fromHook ? 0 : lag);
        const both = play([...hooks, ...transcript].sort((a, b) => arrival(a) - arrival(b)));
        expect(both.actions).toEqual(alone.actions);
        expect(both.news.prompts).toHaveLength(alone.news.prompts.length);
        expect(both.view(both.end)).toMatchObject({ findings: [], rest: { cause } });
      }),
      { seed: 1, numRuns: 60, examples: [[0], [5], [50], [500]] },
    );
  });
});

it.each(['hooks', 'transcript'])("shows Codex's rejected patches as failures through its %s", (source) => {
  const failed = play(recorded(`codex-failing-edit.${source}`)).steps.filter((step) => step.failed);
  expect(failed.length).toBeGreaterThanOrEqual(5);
  expect(new Set(failed.map(({ action, output }) => action + output)).size).toBe(1);
});

it("takes a limit's exact reset from the transcript, and its stated one from the hook", () => {
  const [hooks, transcript] = [recorded('claude-usage-limit.hooks'), recorded('claude-usage-limit.transcript')];
  const hooked = play(hooks);
  expect(hooked.finding(hooked.end)).toMatchObject({ resetAt: Date.parse('2026-12-25T08:23:00Z') });
  const both = play([...hooks, ...transcript]);
  expect(both.view(both.end)).toMatchObject({
    hazard: 'limit_wait',
    findings: [{ condition: 'rate_limited', resetAt: 1798186989000, selfRecovering: true, count: 1 }],
  });
});

it('comes to rest when the transcript has a call that the hooks lost', () => {
  const agent = watch();
  agent.hooks(0, prompt(), turnEnd('Done.'));
  agent.events(1, prompt(), call('ls', 'a'), result('ls', 'ok', 'a'), turnEnd('Done.'));
  expect(agent.view(1)).toMatchObject({ busy: false, rest: { lastWords: 'Done.' } });
});

it('stays small through a long session', () => {
  const agent = watch();
  for (let i = 0; i < 400; i++) {
    const action = `run ${i} ${'x'.repeat(900)}`;
    agent.hooks(i, call(action, `lost${i}`), result(`other ${i}`, 'y'.repeat(2000), `id${i}`));
  }
  expect(agent.size()).toBeLessThan(8000);
});
