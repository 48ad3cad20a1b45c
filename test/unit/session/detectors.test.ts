import { describe, expect, it } from 'vitest';
import { CONFIDENT } from '../../../src/domain/analysis.ts';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { call, prompt, result, turnEnd, watch } from './watch.ts';

const inSubagent = (event) => ({ ...event, subagent: 'sub' });

describe('dialogs', () => {
  const dialog = { kind: 'dialog', question: false, text: 'npm run migrate' };

  it('stands, and is no hang, until the call gives a result', () => {
    const agent = watch();
    agent.hooks(0, prompt(), dialog, call('npm run migrate'), { ...dialog, text: 'Claude needs your permission' });
    expect(agent.view(DAY)).toMatchObject({
      hazard: 'dialog',
      findings: [{ condition: 'permission_prompt', subject: 'npm run migrate' }],
    });
    agent.hooks(DAY, result('npm run migrate'));
    expect(agent.view(DAY)).toMatchObject({ hazard: undefined, findings: [] });
  });

  it("is not closed by a subagent's work or by a transcript catching up", () => {
    const agent = watch();
    agent.hooks(0, prompt(), result('ls'), { ...dialog, question: true }, inSubagent(result('pwd')));
    agent.events(1, prompt(), result('ls'), { kind: 'api_request' }, { kind: 'say', text: 'Migrating.' });
    expect(agent.condition(2)).toBe('asking');
  });

  it('is not reopened by a transcript catching up', () => {
    const agent = watch();
    agent.hooks(0, call('make'), dialog, result('make'));
    agent.events(1, call('make'), dialog, result('make'));
    expect(agent.condition(2)).toBeUndefined();
  });

  it('yields to a screen', () => {
    const agent = watch();
    agent.hooks(0, prompt(), dialog);
    expect(agent.view(MINUTE, { hasScreen: true })).toMatchObject({ hazard: undefined, findings: [] });
  });
});

describe('hangs', () => {
  it('finds a turn in which nothing happens, and is sure only with a transcript', () => {
    const [hooked, read] = [watch(), watch()];
    hooked.hooks(0, prompt());
    read.events(0, prompt());
    expect(read.view(5 * MINUTE - 1)).toMatchObject({ findings: [], recheckAt: 5 * MINUTE });
    expect(read.finding(5 * MINUTE).confidence).toBeGreaterThanOrEqual(CONFIDENT);
    expect(hooked.condition(5 * MINUTE)).toBe('hung');
    expect(hooked.finding(5 * MINUTE).confidence).toBeLessThan(CONFIDENT);
    expect(hooked.condition(HOUR, { hasScreen: true })).toBeUndefined();
  });

  it('gives an open call the longer deadline, and names it', () => {
    const agent = watch();
    agent.hooks(0, prompt(), call('git rebase -i main', 'a'));
    expect(agent.condition(29 * MINUTE)).toBeUndefined();
    expect(agent.finding(30 * MINUTE)).toMatchObject({ condition: 'hung', subject: 'git rebase -i main' });
  });

  it('does not reopen a call whose start arrives after its result', () => {
    const agent = watch();
    agent.hooks(0, prompt(), result('ls', 'ok', 'a'), turnEnd('Done.'), call('ls', 'a'));
    expect(agent.view(DAY)).toMatchObject({ findings: [], rest: { cause: 'turn_end', lastWords: 'Done.' } });
  });

  it('lets a parent wait for as long as its subagent works, but no longer', () => {
    const agent = watch();
    agent.hooks(0, prompt(), call('Agent', 'a'));
    expect(agent.hooks(HOUR, inSubagent(result('ls src'))).progressAt).toBe(HOUR);
    expect(agent.condition(HOUR + 4 * MINUTE)).toBeUndefined();
    expect(agent.finding(HOUR + 5 * MINUTE).reason).toMatch(/^A subagent has reported nothing for 5m/);
    expect(agent.steps).toEqual([]);
  });

  it('does not wait for a subagent whose end was lost', () => {
    const agent = watch();
    agent.hooks(0, prompt(), inSubagent(result('ls')), turnEnd('Done.'), prompt('Serve'), turnEnd('Serving.', true));
    expect(agent.condition(DAY)).toBe('paused');
  });

  it('concludes nothing from silence after bare results', () => {
    const agent = watch();
    agent.events(0, result('ls'), result('ls'));
    expect(agent.view(DAY)).toMatchObject({ findings: [], busy: true });
    expect(agent.steps).toHaveLength(2);
  });

  it("finds a subagent's loop", () => {
    const agent = watch();
    agent.hooks(0, prompt(), call('Agent', 'a'));
    for (let i = 1; i <= 10; i++) agent.hooks(i * 1000, inSubagent(result('git status', 'nothing to commit')));
    expect(agent.finding(10_000)).toMatchObject({ condition: 'loop', reason: expect.stringMatching(/^In a subagent/) });
    agent.hooks(11_000, inSubagent(turnEnd()));
    expect(agent.condition(11_000)).toBeUndefined();
  });
});

describe('the end of a turn', () => {
  it('is a wait while background work runs, whatever the idle notice says', () => {
    const agent = watch();
    agent.hooks(0, prompt(), turnEnd('The build is running.', true), turnEnd());
    expect(agent.view(DAY)).toMatchObject({ findings: [{ condition: 'paused' }], rest: undefined });
  });

  it('is over once a hook reports more work, even with no prompt', () => {
    const agent = watch();
    agent.hooks(0, turnEnd('All done.'), result('ls'));
    expect(agent.view(0)).toMatchObject({ busy: true, rest: undefined });
  });

  it("is not judged by an earlier turn's words", () => {
    const agent = watch();
    agent.hooks(0, prompt(), turnEnd('All done.'), prompt('Now the docs'), turnEnd());
    expect(agent.view(0).rest).toEqual({ since: 0, cause: 'turn_end', lastWords: undefined });
  });

  it.each([
    ['API Error: 401 OAuth token has expired. Please run /login', undefined, 'auth'],
    ['Credit balance is too low', 'billing_error', 'quota'],
    ["You've hit your monthly spend limit.", 'rate_limit', 'quota'],
    ['Some new wording', 'rate_limit', 'rate_limited'],
    ['Prompt is too long', 'invalid_request', 'context_full'],
    ['API Error: 529 Overloaded.', 'server_error', 'api_errors'],
  ])('reads "%s" as its cause until the model answers again', (text, code, condition) => {
    const agent = watch();
    agent.hooks(0, prompt(), { kind: 'api_error', text, code }, turnEnd());
    expect(agent.condition(HOUR)).toBe(condition);
    agent.hooks(HOUR, call('ls'));
    expect(agent.condition(HOUR)).toBeUndefined();
  });

  it('takes no output about limits for a limit', () => {
    const agent = watch();
    agent.hooks(0, prompt(), result('cat errors.md', 'API Error: 429 rate limit'), turnEnd('It is a rate limit.'));
    expect(agent.condition(0)).toBeUndefined();
  });

  it('lets one retry pass, but not two', () => {
    const agent = watch();
    agent.events(0, prompt(), { kind: 'api_request' }, { kind: 'api_request' });
    expect(agent.condition(0)).toBeUndefined();
    agent.events(1, { kind: 'api_request' });
    expect(agent.finding(1)).toMatchObject({ condition: 'api_errors', selfRecovering: true });
    agent.events(2, call('ls'));
    expect(agent.condition(2)).toBeUndefined();
  });
});

describe('context', () => {
  const tokens = (used) => ({ kind: 'tokens', used, window: 200_000 });
  const compaction = { kind: 'compaction', finished: true };

  it('is low near the limit, until it is compacted', () => {
    const agent = watch();
    agent.events(0, prompt(), tokens(150_000), tokens(170_000));
    expect(agent.view(0)).toMatchObject({ findings: [], contextPercentLeft: 15 });
    agent.events(0, tokens(184_000));
    expect(agent.condition(0)).toBe('context_low');
    agent.events(0, compaction);
    expect(agent.condition(0)).toBeUndefined();
  });

  it('is low after a jump only if another would fill it', () => {
    const agent = watch();
    agent.events(0, prompt(), tokens(10_000), tokens(70_000));
    expect(agent.condition(0)).toBeUndefined();
    agent.events(0, tokens(150_000));
    expect(agent.finding(0).reason).toBe('25% of the context is left after a sudden jump');
  });

  it.each([
    [2, 'context_full'],
    [20, undefined],
  ])('judges three compactions with %i steps between as %s', (steps, condition) => {
    const agent = watch();
    const work = Array.from({ length: steps }, (_, i) => result(`cat ${i}`));
    agent.hooks(0, prompt(), compaction, ...work, compaction, ...work, compaction);
    expect(agent.condition(0)).toBe(condition);
  });
});

describe('sessions', () => {
  const start = (sessionId, resumed) => ({ kind: 'session_start', sessionId, resumed });

  it.each([
    [[prompt()], false, 'exited'],
    [[prompt()], true, 'done'],
    [[prompt(), turnEnd('Fixed.')], false, 'done'],
    [[prompt(), { kind: 'api_error', text: 'Invalid API key' }], false, 'auth'],
  ])('reads an end after %j (on purpose: %s) as %s', (events, onPurpose, condition) => {
    const agent = watch();
    agent.hooks(0, ...events, { kind: 'session_end', onPurpose });
    expect(agent.condition(DAY)).toBe(condition);
    expect(agent.view(DAY).hazard).toBe('gone');
  });

  it('starts afresh with another conversation, but not with a resumed one', () => {
    const agent = watch();
    agent.hooks(0, start('a'), prompt(), { kind: 'session_end', onPurpose: false });
    expect(agent.hooks(1, start('a', true)).fresh).toBe(false);
    expect(agent.view(1)).toMatchObject({ findings: [], rest: { cause: 'interrupted' } });
    expect(agent.hooks(2, start('b')).fresh).toBe(true);
    expect(agent.view(2).rest.cause).toBe('fresh');
  });
});
