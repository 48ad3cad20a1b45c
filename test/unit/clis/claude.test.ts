import { describe, expect, it } from 'vitest';
import { eventsOf, hookEvents, kinds, only } from './support.ts';

const read = (...lines) => eventsOf('claude', ...lines);
const user = (content, more = {}) => ({ type: 'user', message: { content }, ...more });
const reply = (block, stop_reason = null, id = 'm1') => ({
  type: 'assistant',
  message: { id, content: [block], stop_reason },
});
const says = (text, stop = null) => reply({ type: 'text', text }, stop);
const calls = (name, input, id = 'c1', message = 'm1') =>
  reply({ type: 'tool_use', id, name, input }, 'tool_use', message);
const returns = (content, id = 'c1', is_error = false) =>
  user([{ type: 'tool_result', tool_use_id: id, content, is_error }]);
const system = (subtype, more = {}) => ({ type: 'system', subtype, ...more });
const notice = (body) => `<task-notification>\n<task-id>b1</task-id>\n${body}\n</task-notification>`;

describe('the end of a turn', () => {
  it('may be any reply of a version that does not mark it', () => {
    expect(read(says('All set.'))).toMatchObject([{ kind: 'say', mayBeLast: true }]);
    expect(read(says('Looking.', 'tool_use'))[0].mayBeLast).toBeUndefined();
    expect(read(says('Looking.', 'tool_use'), says('The stream stalls here'))[1].mayBeLast).toBeUndefined();
    expect(read({ type: 'api-request' }, says('Looking.'))[0].mayBeLast).toBeUndefined();
  });

  it('is told by the summary of the stop hooks, once', () => {
    const summary = system('stop_hook_summary');
    expect(only('turn_end', read(says('All set.'), summary))).toMatchObject([{ text: 'All set.' }]);
    expect(only('turn_end', read(says('All set.', 'end_turn'), summary))).toHaveLength(1);
  });

  it("is not the parent's when a subagent's copied messages end", () => {
    const copied = (message) => ({
      type: 'progress',
      parentToolUseID: 'c1',
      data: { type: 'agent_progress', agentId: 'a', message },
    });
    const events = read(calls('Agent', {}), copied(calls('Read', { file_path: 'x' }, 'c2')), returns('Found it'));
    expect(events.map(({ kind, subagent }) => `${kind} ${subagent ?? 'main'}`)).toEqual([
      'call main',
      'call a',
      'turn_end a',
      'result main',
    ]);
  });

  it('keeps background work and schedules apart, and says nothing where the hook does not', () => {
    const stop = (fields) => hookEvents('claude', 'Stop', fields).at(-1);
    expect(stop({ background_tasks: [], session_crons: [{}] })).toMatchObject({ waiting: false, scheduled: true });
    expect(stop({})).toMatchObject({ waiting: undefined, scheduled: undefined });
  });
});

describe('prompts', () => {
  const command = (name) => user(`<command-name>${name}</command-name>\n<command-args>the cart</command-args>`);
  const meta = (text) => user(text, { isMeta: true });

  it('has a slash command that reaches the model, and no other', () => {
    expect(read(command('/audit'), meta('Audit what is named.'))).toMatchObject([{ text: '/audit the cart' }]);
    expect(only('prompt', read(command('/theme'), user('<local-command-stdout>Dark'), says('Hm.')))).toEqual([]);
  });

  it('keeps a long paste whole, without its tags', () => {
    const paste = 'one line\n\n  another\n'.repeat(3000).trim();
    const [{ text }] = read(user(`Fix this:\n<pasted_content id="1f2e">\n${paste}\n</pasted_content id="1f2e">`));
    expect(text).toBe(`Fix this:\n${paste}`);
  });

  it('tells a wake-up from the instructions of a skill', () => {
    const woken = [{ text: 'Check the deploy', by: 'schedule' }];
    expect(only('prompt', read(system('scheduled_task_fire'), meta('Check the deploy')))).toMatchObject(woken);
    expect(only('prompt', read(says('Later.', 'end_turn'), meta('Check the deploy'), says('Hm.')))).toMatchObject(
      woken,
    );
    expect(only('prompt', read(calls('Skill', {}), returns('ok'), meta('Steps'), says('Hm.')))).toEqual([]);
  });
});

describe('calls', () => {
  it('carry their kind, files and batch', () => {
    const events = read(
      calls('Read', { file_path: 'a.js' }),
      calls('Edit', { file_path: 'b.js' }, 'c2'),
      returns('text'),
      returns('ok', 'c2'),
    );
    expect(only('result', events).map(({ step, files }) => [step.kind, step.files, step.batch, files])).toEqual([
      ['read', ['a.js'], 'm1', undefined],
      ['edit', ['b.js'], 'm1', ['b.js']],
    ]);
  });

  it.each([
    ['cd app && git checkout -b fix 2>&1 | head -3', true],
    ['grep -n "make; npm test" notes.txt', true],
    ["cat > notes.txt <<'END'\nnpm test\nEND", true],
    ['ls && npm test', undefined],
    ['echo $(make)', undefined],
    ['tail -f server.log', undefined],
    ['grep -rn total /', undefined],
    ['git commit -m wip', undefined],
  ])('take %j to be quick: %s', (command, quick) => expect(read(calls('Bash', { command }))[0].quick).toBe(quick));

  it.each([
    ['ExitPlanMode', { plan: 'Split the cart' }, 'Split the cart'],
    ['AskUserQuestion', { questions: [{ question: 'Which tax?' }] }, 'Which tax?'],
  ])('open a question for %s', (tool_name, tool_input, text) => {
    const dialog = [{ question: true, text: expect.stringContaining(text) }];
    expect(only('dialog', read(calls(tool_name, tool_input)))).toMatchObject(dialog);
    expect(hookEvents('claude', 'PermissionRequest', { tool_name, tool_input })).toMatchObject(dialog);
  });

  it('are no step when they never ran', () => {
    const events = read(
      calls('Bash', { command: 'make' }),
      returns("The user doesn't want to proceed with this tool use.", 'c1', true),
      user('[Request interrupted by user for tool use]'),
    );
    expect(events.slice(1)).toEqual([
      { kind: 'result', id: 'c1', step: {} },
      { kind: 'interrupted', refused: true },
    ]);
  });
});

describe('background work', () => {
  it.each([
    ['Bash', 'Command running in background with ID: b1. Output goes to a file', 'shell'],
    ['Agent', 'Async agent launched successfully.\nagentId: b1 (internal)', 'agent'],
    ['Monitor', 'Monitor started (task b1, timeout 1000ms).', 'shell'],
    ['CronCreate', 'Scheduled recurring job b1 (hourly)', 'schedule'],
  ])('starts with %s', (tool, output, running) => {
    expect(only('background', read(calls(tool, {}), returns(output)))).toMatchObject([{ id: 'b1', running }]);
  });

  it('ends with its notice or a stop, but not with an event of a monitor', () => {
    const ended = [{ kind: 'background', id: 'b1' }];
    const woken = { kind: 'prompt', text: '', by: 'background' };
    expect(read(user(notice('<status>completed</status>')))).toEqual([...ended, woken]);
    expect(read({ type: 'queue-operation', content: notice('<status>failed</status>') })).toEqual(ended);
    expect(only('background', read(calls('TaskStop', { task_id: 'b1' }), returns('Stopped')))).toEqual(ended);
    expect(read(user(notice('<event>a line</event>')))).toEqual([woken]);
  });

  it('has a wake-up until it fires', () => {
    const events = read(calls('ScheduleWakeup', { delaySeconds: 90 }), returns('Set'), system('scheduled_task_fire'));
    const [set, fired] = only('background', events);
    expect([set.inMs, fired]).toEqual([90_000, { kind: 'background', id: set.id }]);
  });
});

it('follows both kinds of to-do list', () => {
  const todos = [
    { content: 'Parse', status: 'completed' },
    { content: 'Print', status: 'pending' },
  ];
  expect(read(calls('TodoWrite', { todos }), returns('ok')).at(-1).items).toEqual([
    { id: '1', text: 'Parse', done: true },
    { id: '2', text: 'Print', done: false },
  ]);
  const events = read(
    calls('TaskCreate', { subject: 'Parse' }),
    returns('Task #7 created'),
    calls('TaskUpdate', { taskId: '7', status: 'completed' }),
    returns('ok'),
  );
  expect(only('plan', events)).toMatchObject([
    { partial: true, items: [{ id: '7', text: 'Parse', done: false }] },
    { partial: true, items: [{ id: '7', done: true }] },
  ]);
});

it.each([
  ['Interrupt', { reason: 'stop' }, { kind: 'interrupted', refused: undefined }],
  ['Interrupt', { reason: 'permission_denied' }, { kind: 'interrupted', refused: true }],
  ['Elicitation', { message: 'Which site?' }, { kind: 'dialog', question: true, text: 'Which site?' }],
  ['PostCompact', { trigger: 'manual' }, { kind: 'compaction', manual: true }],
])('reads the hook %s %j', (name, fields, event) => expect(hookEvents('claude', name, fields)).toMatchObject([event]));

it('gives the code that says most about an API error, and counts retries', () => {
  const codeOf = (error, apiError) => read({ ...says('No'), isApiErrorMessage: true, error, apiError })[0].code;
  expect(codeOf('billing_error', 'something_new')).toBe('billing_error');
  expect(codeOf('invalid_request', 'prompt_too_long')).toBe('prompt_too_long');
  expect(kinds(read(system('api_error')))).toEqual(['api_request']);
});
