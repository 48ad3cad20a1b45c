import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readHook } from '../../../src/reading/hooks.ts';
import { Timeline } from '../../support/timeline/timeline.ts';
import { claude, prompt, terminal, watch } from '../../support/watch.ts';

const failing = () => ['migrate', 'Exit code 1\nError: the database is locked'];
const healthy = (run) => [`convert page${run}.md`, `Converted page ${run}`];

/** `claude -p` in a shell loop, one run a minute. */
async function loop(
  stepOf,
  { ending = ['Stop', { last_assistant_message: 'I ran it.' }], cwd = () => '/home/dev/shop' } = {},
) {
  const timeline = new Timeline();
  for (let run = 10; run < 22; run++) {
    const fire = (hook_event_name, fields) => {
      const hook = readHook('claude', { hook_event_name, session_id: `run-0000${run}`, cwd: cwd(run), ...fields });
      timeline.push({ sessionId: hook.sessionId, cli: 'claude', cwd: hook.cwd, events: hook.events, canReply: false });
    };
    fire('SessionStart', { source: 'startup' });
    fire('UserPromptSubmit', { prompt: 'Do the next thing on the list' });
    const [command, tool_response] = stepOf?.(run) ?? [];
    if (command) fire('PostToolBatch', { tool_calls: [{ tool_name: 'Bash', tool_input: { command }, tool_response }] });
    fire(...ending);
    fire('SessionEnd', { reason: 'other' });
    await timeline.until(`${run - 9}m`);
  }
  await timeline.until('40m');
  const agents = timeline.state.fleet.agents.map(({ name, assessment }) => `${name} ${assessment.analysis.condition}`);
  return { agents, steps: timeline.steps };
}

describe('a loop of headless runs, known by its hooks', () => {
  it('is one agent, and is left alone while it gets on', async () => {
    expect(await loop(healthy)).toEqual({ agents: ['shop-000010 done'], steps: [] });
  });

  it('is one agent for each folder', async () => {
    expect((await loop(healthy, { cwd: (run) => `/home/dev/site${run % 2}` })).agents).toHaveLength(2);
  });

  it('raises one incident when every run meets one error', async () => {
    const { agents, steps } = await loop(failing);
    expect(agents).toEqual(['shop-000010 error_loop']);
    expect(steps.filter((step) => step.startsWith('trigger'))).toEqual(['trigger error_loop']);
  });

  it('raises one incident when the API fails every run', async () => {
    const { agents, steps } = await loop(undefined, {
      ending: ['StopFailure', { error: 'server_error', last_assistant_message: 'API Error: 500' }],
    });
    expect(agents).toEqual(['shop-000010 api_errors']);
    expect(steps.filter((step) => step.startsWith('trigger'))).toEqual(['trigger api_errors']);
  });
});

describe('a headless run in a terminal', () => {
  const stream = (name) => readFileSync(`test/fixtures/streams/${name}.jsonl`, 'utf8').trim();

  it('is read as events, and never typed at', () => {
    expect(watch().see(terminal(stream('codex-refused')))).toMatchObject({ condition: 'quota', hazard: 'shell' });
  });

  it('is not counted twice beside its transcript', () => {
    const agent = watch();
    agent.see({ ...terminal(stream('codex-finished')), events: [{ kind: 'session_start', sessionId: 's' }] });
    expect(agent.record.main.steps.total).toBe(0);
  });

  it("is not found in the output of another agent's command", () => {
    const shown = ['● Bash(cat run.jsonl)', '  ⎿  {"type":"thread.started","thread_id":"1"}'];
    const agent = watch();
    agent.see(claude([prompt('Look at the run'), shown]));
    expect(agent.record.stream).toBeUndefined();
  });

  it.each([
    [true, 'error_loop'],
    [undefined, 'working'],
  ])('is judged with the processes before it if they are headless: %s', (headless, condition) => {
    const agent = watch();
    const step = { action: 'migrate', output: 'Error: locked', failed: true };
    const seen = ['a', 'b', 'c', 'd'].map((id) => {
      const events = [
        { kind: 'session_start', sessionId: id, headless },
        { kind: 'prompt', text: 'Migrate the shop' },
        { kind: 'result', step },
      ];
      return agent.see({ runId: id, events }, 30_000);
    });
    expect(seen.at(-1).condition).toBe(condition);
  });

  const run = (id, step) => [
    { kind: 'session_start', sessionId: id, headless: true },
    { kind: 'prompt', text: 'Migrate the shop' },
    { kind: 'result', step },
    { kind: 'turn_end', text: 'I ran the migration.' },
  ];

  it('stays an error loop while there is no process', () => {
    const agent = watch();
    const step = { action: 'migrate', output: 'Error: locked', failed: true };
    for (const id of 'abcd') agent.see({ runId: id, events: run(id, step) }, 30_000);
    expect(agent.see({ process: 'exited' }, 5000)).toMatchObject({ condition: 'error_loop', hazard: 'gone' });
  });

  it('stays finished, whatever its shell prints next', () => {
    const agent = watch();
    agent.see({ ...terminal('$ ./nightly.sh'), events: run('a', { action: 'migrate', output: 'ok' }) });
    const printed = '$ ./nightly.sh\nI ran the migration.\nPacking logs\nUploading\nPruning\nMailing the report\nBye';
    expect(agent.see({ ...terminal(printed), process: 'exited' }, 5000)).toMatchObject({
      work: 'finished',
      recommendation: 'none',
    });
  });
});
