import { describe, expect, it } from 'vitest';
import { CONFIDENT } from '../../../src/domain/analysis.ts';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { call, prompt, result, session, turnEnd } from '../../support/events.ts';

import { claude } from '../../support/watch.ts';

const inSubagent = (event) => ({ ...event, subagent: 'sub' });

describe('dialogs', () => {
  const dialog = { kind: 'dialog', question: false, text: 'npm run migrate' };

  it('stands, and is no hang, until the call gives a result', () => {
    const agent = session();
    agent.hooks(0, prompt(), dialog, call('npm run migrate'), { ...dialog, text: 'Claude needs your permission' });
    expect(agent.at(DAY)).toMatchObject({
      hazard: 'dialog',
      condition: 'permission_prompt',
      subject: 'npm run migrate',
    });
    agent.hooks(DAY, result('npm run migrate'));
    expect(agent.at(DAY)).toMatchObject({ hazard: undefined, condition: 'working' });
  });

  it("is not closed by a subagent's work or by a transcript catching up", () => {
    const agent = session();
    agent.hooks(0, prompt(), result('ls'), { ...dialog, question: true }, inSubagent(result('pwd')));
    agent.events(1, prompt(), result('ls'), { kind: 'api_request' }, { kind: 'say', text: 'Migrating.' });
    expect(agent.condition(2)).toBe('asking');
  });

  it('is not reopened by a transcript catching up', () => {
    const agent = session();
    agent.hooks(0, call('make'), dialog, result('make'));
    agent.events(1, call('make'), dialog, result('make'));
    expect(agent.condition(2)).toBe('working');
  });

  it('yields to a screen', () => {
    const agent = session();
    agent.hooks(0, prompt(), dialog);
    const running = claude([], { spinner: '✻ Baking… (3s)' });
    expect(agent.see(1000, running).condition).toBe('permission_prompt');
    expect(agent.see(MINUTE, running)).toMatchObject({ hazard: undefined, condition: 'working' });
  });
});

describe('hangs', () => {
  it('finds a turn in which nothing happens, and is sure only later, on two sources', () => {
    const [hooked, read] = [session(), session()];
    hooked.hooks(0, prompt());
    read.events(0, prompt(), { kind: 'status', state: 'busy' });
    expect(read.at(5 * MINUTE - 1)).toMatchObject({ condition: 'working', recheckAt: 5 * MINUTE });
    expect(read.at(9 * MINUTE)).toMatchObject({ condition: 'hung', recommendation: 'none' });
    expect(read.at(14 * MINUTE)).toMatchObject({ condition: 'hung', recommendation: 'escalate' });
    expect(read.at(15 * MINUTE).confidence).toBeGreaterThanOrEqual(CONFIDENT);
    expect(hooked.condition(5 * MINUTE)).toBe('hung');
    expect(hooked.at(HOUR).confidence).toBeLessThan(CONFIDENT);
  });

  it('gives an open call the longer deadline, and names it', () => {
    const agent = session();
    agent.hooks(0, prompt(), call('git rebase -i main', 'a'));
    expect(agent.condition(29 * MINUTE)).toBe('working');
    expect(agent.at(30 * MINUTE)).toMatchObject({ condition: 'hung', subject: 'git rebase -i main' });
  });

  it('does not reopen a call whose start arrives after its result', () => {
    const agent = session();
    agent.hooks(0, prompt(), result('ls', 'ok', 'a'), turnEnd('Done.'), call('ls', 'a'));
    expect(agent.at(DAY)).toMatchObject({ condition: 'done' });
  });

  it('lets a parent wait for as long as its subagent works, but no longer', () => {
    const agent = session();
    agent.hooks(0, prompt(), call('Agent', 'a'));
    expect(agent.hooks(HOUR, inSubagent(result('ls src'))).lastProgressAt).toBe(HOUR);
    expect(agent.condition(HOUR + 4 * MINUTE)).toBe('working');
    expect(agent.at(HOUR + 5 * MINUTE).reason).toMatch(/^A subagent looks busy, but nothing has moved for 5m/);
    expect(agent.stepCount()).toBe(0);
  });

  it('does not wait for a subagent whose end was lost', () => {
    const agent = session();
    agent.hooks(0, prompt(), inSubagent(result('ls')), turnEnd('Done.'), prompt('Serve'), turnEnd('Serving.', true));
    expect(agent.condition(DAY)).toBe('paused');
  });

  it('concludes nothing from silence after bare results', () => {
    const agent = session();
    agent.events(0, result('ls'), result('ls'));
    expect(agent.at(DAY)).toMatchObject({ condition: 'working', busy: true });
    expect(agent.stepCount()).toBe(2);
  });

  it("finds a subagent's loop", () => {
    const agent = session();
    agent.hooks(0, prompt(), call('Agent', 'a'));
    for (let i = 1; i <= 10; i++) agent.hooks(i * 1000, inSubagent(result('git status', 'nothing to commit')));
    expect(agent.at(10_000)).toMatchObject({ condition: 'loop', reason: expect.stringMatching(/^In a subagent/) });
    agent.hooks(11_000, inSubagent(turnEnd()));
    expect(agent.condition(11_000)).toBe('working');
  });
});

describe('the end of a turn', () => {
  it('is a wait while background work runs, whatever the idle notice says', () => {
    const agent = session();
    agent.hooks(0, prompt(), turnEnd('The build is running.', true), turnEnd());
    expect(agent.at(DAY)).toMatchObject({ condition: 'paused' });
  });

  it('is over once a hook reports more work, even with no prompt', () => {
    const agent = session();
    agent.hooks(0, turnEnd('All done.'), result('ls'));
    expect(agent.at(0)).toMatchObject({ busy: true });
  });

  it("is not judged by an earlier turn's words", () => {
    const agent = session();
    agent.hooks(0, prompt(), turnEnd('All done.'), prompt('Now the docs'), turnEnd());
    expect(agent.condition(0)).toBe('idle');
  });

  it.each([
    ['API Error: 401 OAuth token has expired. Please run /login', undefined, 'auth'],
    ['Credit balance is too low', 'billing_error', 'quota'],
    ["You've hit your monthly spend limit.", 'rate_limit', 'quota'],
    ['Some new wording', 'rate_limit', 'rate_limited'],
    ['Prompt is too long', 'invalid_request', 'context_full'],
    ['API Error: 529 Overloaded.', 'server_error', 'api_errors'],
  ])('reads "%s" as its cause until the model answers again', (text, code, condition) => {
    const agent = session();
    agent.hooks(0, prompt(), { kind: 'api_error', text, code }, turnEnd());
    expect(agent.condition(HOUR)).toBe(condition);
    agent.hooks(HOUR, call('ls'));
    expect(agent.condition(HOUR)).toBe('working');
  });

  it('takes no output about limits for a limit', () => {
    const agent = session();
    agent.hooks(0, prompt(), result('cat errors.md', 'API Error: 429 rate limit'), turnEnd('It is a rate limit.'));
    expect(agent.condition(0)).toBe('done');
  });

  it('lets one retry pass, but not two', () => {
    const agent = session();
    agent.events(0, prompt(), { kind: 'api_request' }, { kind: 'api_request' });
    expect(agent.condition(0)).toBe('working');
    agent.events(1, { kind: 'api_request' });
    expect(agent.at(1)).toMatchObject({ condition: 'api_errors', selfRecovering: true });
    agent.events(2, call('ls'));
    expect(agent.condition(2)).toBe('working');
  });
});

describe('context', () => {
  const tokens = (used) => ({ kind: 'tokens', used, window: 200_000 });
  const compaction = { kind: 'compaction', finished: true };

  it('is low near the limit, until it is compacted', () => {
    const agent = session();
    agent.events(0, prompt(), tokens(150_000), tokens(170_000));
    expect([agent.condition(0), agent.situation().contextPercentLeft]).toEqual(['working', 15]);
    agent.events(0, tokens(184_000));
    expect(agent.condition(0)).toBe('context_low');
    agent.events(0, compaction);
    expect(agent.condition(0)).toBe('working');
  });

  it('is low after a jump only if another would fill it', () => {
    const agent = session();
    agent.events(0, prompt(), tokens(10_000), tokens(70_000));
    expect(agent.condition(0)).toBe('working');
    agent.events(0, tokens(150_000));
    expect(agent.at(0).reason).toBe('25% of the context is left after a sudden jump');
  });

  it.each([
    [2, 'context_full'],
    [20, 'working'],
  ])('judges three compactions with %i steps between as %s', (steps, condition) => {
    const agent = session();
    const work = Array.from({ length: steps }, (_, i) => result(`cat ${i}`, `the lines of file ${i}`));
    agent.hooks(0, prompt(), compaction, ...work, compaction, ...work, compaction);
    expect(agent.condition(0)).toBe(condition);
  });
});

describe('sessions', () => {
  const start = (sessionId, resumed) => ({ kind: 'session_start', sessionId, resumed });

  it.each([
    [[prompt()], false, 'exited'],
    [[prompt()], true, 'exited'],
    [[prompt(), turnEnd('Fixed.')], false, 'done'],
    [[prompt(), { kind: 'api_error', text: 'Invalid API key' }], false, 'auth'],
  ])('reads an end after %j (on purpose: %s) as %s', (events, onPurpose, condition) => {
    const agent = session();
    agent.hooks(0, ...events, { kind: 'session_end', onPurpose });
    expect(agent.condition(DAY)).toBe(condition);
    expect(agent.at(DAY).hazard).toBe('gone');
  });

  it('starts afresh with another conversation, but not with a resumed one', () => {
    const agent = session();
    agent.hooks(0, start('a'), prompt(), { kind: 'session_end', onPurpose: false });
    expect(agent.hooks(1, start('a', true))).toMatchObject({ condition: 'idle', work: 'unfinished' });
    expect(agent.hooks(2, start('b'))).toMatchObject({ condition: 'idle', work: 'none' });
  });
});
