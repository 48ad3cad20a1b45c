import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { readHook } from '../../../src/reading/hooks.ts';
import { call, prompt, result, session, turnEnd } from '../../support/events.ts';
import { claude, prompt as drawn, recorded } from '../../support/watch.ts';

const escaped = { kind: 'interrupted' };
const dialog = { kind: 'dialog', question: false, text: 'Bash(make clean)' };

function working() {
  const agent = session();
  agent.hooks(0, prompt(), result('ls'));
  return agent;
}

describe("a person's Escape", () => {
  it('holds when the start of the call that it stopped is reported after it', () => {
    const agent = working();
    agent.hooks(MINUTE, escaped);
    expect(agent.hooks(MINUTE + 300, call('make', 'a'))).toMatchObject({ hold: { by: 'escape' }, busy: false });
    expect(agent.hooks(2 * MINUTE, call('make test', 'b'))).toMatchObject({ hold: undefined, busy: true });
  });

  it('does not hold the turn that they have started since, when it is read late', () => {
    const agent = working();
    agent.hooks(MINUTE, prompt('Use cents instead'));
    const late = [{ ...escaped, at: 55 * SECOND }, prompt('Use cents instead')];
    expect(agent.events(MINUTE + SECOND, ...late)).toMatchObject({ hold: undefined, busy: true });
  });
});

// Claude Code then writes no mark: it takes the prompt out of the conversation and puts it back in the input box.
describe('Escape before the first word of a reply', () => {
  const atRest = { kind: 'status', state: 'idle' };

  it('is seen on screen, and holds once the box is cleared', () => {
    const agent = session();
    const before = [drawn('Fix the cart'), '● Fixed, and the tests pass.'];
    agent.see(0, claude(before));
    agent.see(MINUTE, claude([...before, drawn('Drop the old tables')], { spinner: '✻ Baking… (3s)' }));
    agent.see(2 * MINUTE, claude(before, { draft: 'Drop the old tables' }));
    expect(agent.see(20 * MINUTE, claude(before))).toMatchObject({ hold: { by: 'escape' }, recommendation: 'none' });
  });

  it('is seen in the status file, unless the reply had only yet to be written', () => {
    const agent = session();
    agent.events(0, prompt());
    expect(agent.events(MINUTE, atRest).hold?.by).toBe('escape');
    expect(agent.events(2 * MINUTE, turnEnd('I will start with the totals.')).hold).toBeUndefined();
  });

  it('is not a turn that ends with an empty reply', () => {
    expect(session().events(0, prompt(), turnEnd(), atRest).hold).toBeUndefined();
  });
});

it('takes a conversation that has gone from the screen as cleared, and its task with it', () => {
  const [agent, starting] = [session(), session()];
  const welcome = [' ▐▛███▛█   Claude Code v2.1.358', '▝▜██████▀  Opus 5.6 · API Usage Billing'];
  expect(agent.see(0, claude([welcome, drawn('Fix the cart'), '● Next I will edit cart.js.'])).condition).toBe('idle');
  expect(agent.see(20 * MINUTE, claude([welcome]))).toMatchObject({ condition: 'done', recommendation: 'none' });
  starting.see(0, claude([]));
  expect(starting.see(SECOND, claude([welcome]))).toMatchObject({ condition: 'idle', work: 'none' });
});

it("holds after a person's refusal of a plan, which has its own words on screen", () => {
  const shown = [drawn('Fix the cart'), ['● Next I will edit cart.js.', "  ⎿  Rejected Claude's plan:"]];
  expect(session().see(0, claude(shown)).hold).toBeDefined();
});

it('does not remind an agent whose status file alone says that it has had no prompt', () => {
  const agent = session();
  agent.events(0, { kind: 'status', state: 'idle' });
  expect(agent.at(20 * MINUTE)).toMatchObject({ work: 'none', recommendation: 'none' });
});

describe('a schedule, known by hooks alone', () => {
  function scheduled() {
    const agent = working();
    const made = {
      tool_name: 'CronCreate',
      tool_input: { cron: '*/10 * * * *', prompt: 'Check the build' },
      tool_response: 'Scheduled recurring job ab12 (Every 10 minutes).',
    };
    agent.see(SECOND, readHook('claude', { hook_event_name: 'PostToolBatch', tool_calls: [made] }));
    return agent;
  }

  it('does not speak for a person the first time that it fires', () => {
    const agent = scheduled();
    agent.hooks(MINUTE, escaped);
    expect(agent.hooks(10 * MINUTE, prompt('Check the build'), call('gh run list')).hold?.by).toBe('escape');
    expect(agent.situation().task).toBe('Fix the cart');
  });

  it('is not taken to have sent what a person says twice', () => {
    const agent = scheduled();
    agent.hooks(MINUTE, prompt('continue'), escaped);
    expect(agent.hooks(2 * MINUTE, prompt('continue')).hold).toBeUndefined();
  });
});

describe('a dialog', () => {
  it('stays open when a result from before it is read late', () => {
    const agent = working();
    agent.hooks(MINUTE, dialog);
    const late = { ...result('Read(a.ts)', 'ok', 'r'), at: MINUTE - SECOND };
    expect(agent.events(MINUTE + 5 * SECOND, late)).toMatchObject({ condition: 'permission_prompt', hazard: 'dialog' });
    expect(agent.hooks(2 * MINUTE, result('Read(a.ts)', 'ok', 'r')).condition).toBe('working');
  });

  it('of a subagent stands while its parent waits, and goes once no subagent is left', () => {
    const agent = working();
    agent.hooks(MINUTE, { ...dialog, subagent: 'a1' });
    expect(agent.hooks(2 * MINUTE, turnEnd('A helper is looking.', true)).condition).toBe('permission_prompt');
    expect(agent.hooks(3 * MINUTE, turnEnd('DONE: fixed without it.', false)).condition).toBe('done');
  });

  it('on a screen that can no longer be read is closed by the hooks that follow it', () => {
    const agent = working();
    expect(agent.see(MINUTE, recorded('claude/permission-edit-80x24')).condition).toBe('permission_prompt');
    agent.see(2 * MINUTE, { unread: true });
    const events = [result('make clean'), turnEnd('DONE: cleaned.')].map((event) => ({ ...event, fromHook: true }));
    expect(agent.see(3 * MINUTE, { events }, { push: {} }).condition).toBe('done');
  });
});

describe('the task', () => {
  it('is a command that sets a finished agent to work, but not one that the CLI carries out', () => {
    const agent = working();
    agent.hooks(MINUTE, turnEnd('DONE: fixed.'), prompt('/compact'), turnEnd());
    expect(agent.situation().task).toBe('Fix the cart');
    agent.hooks(2 * MINUTE, prompt('/fix-issue 42'), result('gh issue view 42'));
    expect(agent.situation().task).toBe('/fix-issue 42');
  });

  it("may open with a tag, unlike a CLI's notice", () => {
    const agent = session();
    agent.hooks(0, prompt('<environment_context>bash</environment_context>'), prompt('<task>Fix the cart</task>'));
    expect(agent.situation()).toMatchObject({ task: '<task>Fix the cart</task>', followUps: undefined });
  });

  it.each([
    ['Why did you open that file?', `It holds the totals. ${'Each line is rounded on its own there. '.repeat(20)}`],
    ['Leave db.ts alone', 'Right, db.ts stays as it is.'],
  ])('outlasts Escape and "%s", which the agent only answers', (remark, reply) => {
    const agent = working();
    agent.hooks(MINUTE, escaped);
    agent.hooks(2 * MINUTE, prompt(remark), turnEnd(reply));
    agent.hooks(3 * MINUTE, prompt('continue'), result('npm test'));
    expect(agent.situation()).toMatchObject({ task: 'Fix the cart', followUps: [remark] });
  });
});
