import { describe, expect, it } from 'vitest';
import { cliWith } from '../../../src/clis/index.ts';
import { readHook, replyToHook } from '../../../src/reading/hooks.ts';
import { readEventRecording } from '../../../src/reading/recording.ts';
import { readCli } from '../../../src/reading/terminal/read-cli.ts';
import { requestsIn } from '../../../src/reading/usage/requests.ts';
import { commandLineFor } from '../../../src/relays/broker/launch.ts';
import { eventsOf, only, recorded, storyOf } from './support.ts';

const ALL_DONE = 'turn_end All done. The index is i';
const linesOf = (name) => recorded(name).map((line) => JSON.stringify(line));

describe.each([
  {
    cli: 'opencode',
    name: 'opencode.log',
    requests: 11,
    story: [
      ['prompt Add an index', 'result shell ls failed', 'result edit write', 'result shell touch'],
      ['dialog Which database?', 'result ask question', 'turn_end Done with it.'],
      ['prompt Second', 'result skipped', 'interrupted refused'],
      ['prompt Third', 'result shell sleep', 'interrupted', 'prompt Fourth', 'interrupted'],
      ['prompt Fifth', 'api_error 401 invalid x-api-key'],
      ['prompt Sixth', '> prompt Look around', '> result shell touch', '> turn_end Sub done'],
      ['result delegate task', ALL_DONE, 'compaction'],
    ],
  },
  {
    cli: 'copilot',
    name: 'copilot-dialogs',
    requests: 10,
    story: [
      ['prompt Add an index', 'result shell ls failed', 'result read view', 'dialog touch one', 'result shell touch'],
      ['dialog Which database?', 'result ask ask_user', 'turn_end Done with it.'],
      ['prompt Second', 'dialog touch two', 'interrupted refused'],
      ['prompt Third', 'dialog sleep 100', 'interrupted refused'],
      ['prompt FourthFifth', ALL_DONE, 'prompt Sixth', ALL_DONE, 'compaction'],
    ],
  },
  {
    cli: 'copilot',
    name: 'copilot-background',
    requests: 9,
    story: [
      ['prompt Add an index', 'result read view failed', 'result edit create'],
      ['> prompt Look around', '> result shell echo', '> turn_end Sub done', 'result delegate task'],
      ['result wait Waiting', 'background shell', 'turn_end Waiting for it.'],
      ['background', 'prompt background', 'result wait read_bash', ALL_DONE],
      ['prompt Third', 'result wait Waiting', 'background shell', 'prompt Fourth', 'interrupted'],
      ['prompt Fifth', 'api_error 400 Your credit balance'],
    ],
  },
  {
    cli: 'pi',
    name: 'pi',
    requests: 6,
    story: [
      ['prompt Add an index', 'result shell ls failed', 'result edit write', 'result shell touch'],
      ['turn_end Done with it.', 'prompt Third', 'result shell sleep failed', 'interrupted'],
      ['prompt Fourth', 'interrupted', 'prompt Fifth', 'api_error 401 {"type":"error","err'],
      ['prompt Sixth', ...Array(2).fill('api_error 529 {"type":"error","err'), ALL_DONE],
    ],
  },
])('the recording $name', ({ cli, name, requests, story }) => {
  it('is recognised, and read as what happened', () => {
    const recording = readEventRecording(linesOf(name).join('\n'));
    expect(recording).toMatchObject({ cli, damaged: [] });
    expect(storyOf(recording.events)).toEqual(['session_start', ...story.flat()]);
  });

  it('tells of each request to the model', () => {
    const counted = new Map(requestsIn(cli, linesOf(name)).map(({ id, tokens }) => [id, tokens]));
    const tokens = { inputTokens: 1000, outputTokens: 20, cacheReadTokens: 0, cacheWriteTokens: 0 };
    expect([...counted.values()]).toEqual(Array(requests).fill(tokens));
  });
});

describe('Copilot CLI', () => {
  const hooks = recorded('copilot-background.hooks').map((payload) => readHook('copilot', payload));

  it('has the same steps in its hooks as in its transcript, under one session', () => {
    const steps = (events) => only('result', events).map(({ step: { batch, ...step } }) => step);
    const written = steps(eventsOf('copilot', recorded('copilot-background')));
    expect(steps(hooks.flatMap(({ events }) => events))).toEqual(
      written.filter(({ action }) => !/^read_/.test(action)),
    );
    expect(new Set(hooks.map(({ sessionId }) => sessionId)).size).toBe(1);
    expect(written[2]).toMatchObject({ action: 'echo sub', output: 'sub' });
  });

  it('is given a reminder where it reads one, and never in a subagent', () => {
    const replies = hooks.filter(({ name }) => name === 'PostToolUse').map((hook) => replyToHook(hook, 'Try again'));
    expect(replies.slice(0, 2)).toEqual([expect.objectContaining({ additionalContext: 'Try again' }), {}]);
  });

  it('is read as interrupted, and nothing twice, when Escape takes a prompt back', () => {
    const lines = recorded('copilot-dialogs');
    const [fourth, fifth] = [2, 3].map((nth) =>
      lines.indexOf(lines.filter(({ type }) => type === 'user.message')[nth]),
    );
    const events = eventsOf('copilot', lines.slice(0, fourth + 1), lines.slice(0, fourth), lines[fifth]);
    expect(storyOf(events).slice(-3)).toEqual(['prompt Third', 'interrupted', 'prompt FourthFifth']);
    expect(only('result', events)).toHaveLength(4);
  });

  it('has its cached tokens taken out of its input', () => {
    const line = recorded('copilot-dialogs').find(({ type }) => type === 'session.usage_record');
    Object.assign(line.data.usage, { cacheReadTokens: 700, cacheWriteTokens: 200 });
    expect(requestsIn('copilot', [JSON.stringify(line)])).toMatchObject([
      { tokens: { inputTokens: 100, cacheReadTokens: 700 }, context: { used: 1020, window: 168_000 } },
    ]);
  });
});

it("shows every argument of an opencode call that waits for approval, and what is asked beyond the call's own", () => {
  const { inHook } = cliWith('dialogs', 'opencode').dialogs;
  const request = { hook_event_name: 'permission.asked', permission: 'external_directory', patterns: ['/etc/*'] };
  expect(inHook({ ...request, input: { command: 'rm hosts', workdir: '/etc' } }).text).toBe(
    'external_directory: rm hosts\n\nworkdir: /etc\npatterns: ["/etc/*"]',
  );
});

it.each([
  ['copilot-fresh', { busy: false, atPrompt: true, draft: undefined, failure: undefined }],
  ['copilot-done', { busy: false, atPrompt: true, failure: undefined }],
  ['copilot-running', { busy: true, command: {} }],
  [
    'copilot-permission',
    { atPrompt: false, dialog: { kind: 'permission', text: expect.stringContaining('touch one') } },
  ],
  ['copilot-question', { atPrompt: false, dialog: { kind: 'question', text: expect.stringContaining('Which') } }],
  ['copilot-draft', { busy: true, draft: { text: 'half a thought' }, failure: { selfRecovering: true } }],
  ['copilot-interrupted', { busy: false, draft: { whose: 'person', text: 'Fourth' } }],
  ['copilot-error', { busy: false, background: 'shell', failure: { condition: 'quota' } }],
  ['pi-fresh', { busy: false, atPrompt: true, draft: undefined, failure: undefined }],
  ['pi-done', { busy: false, atPrompt: true, failure: undefined }],
  ['pi-running', { busy: true, command: { action: 'sleep 100' } }],
  ['pi-permission', { atPrompt: false, dialog: { kind: 'permission', text: expect.stringContaining('touch one') } }],
  ['pi-retry', { busy: true, failure: { condition: 'api_errors', selfRecovering: true } }],
  ['pi-auth', { busy: false, failure: { condition: 'auth' } }],
  ['pi-draft', { failure: undefined, draft: { whose: 'person', text: 'half a thought' } }],
  ['pi-quit', { atPrompt: false, shell: 'quit' }],
])('reads the screen %s', (name, signs) => {
  const { screen } = recorded('screens').find((each) => each.name === name);
  expect(readCli(screen, undefined, [])?.signs).toMatchObject({ cli: name.split('-')[0], ...signs });
});

it.each([
  ['opencode', ['-c', '--agent', 'plan', '--prompt', 'Old task'], ['--agent', 'plan', '--session', 'id'], 'Go on'],
  ['opencode', ['run', '-m', 'a/b', 'Old task'], ['run', '-m', 'a/b', '--session', 'id', '--', 'Go on']],
  [
    'copilot',
    ['--deny-tool', 'shell(git push)', 'write', '-i', 'Old task', '--resume=old', '--add-dir', '/a b'],
    ['--deny-tool', 'shell(git push)', 'write', '--add-dir', '/a b', '--session-id=id', '--interactive=Go on'],
  ],
  ['copilot', ['-p', 'Old task', '--yolo'], ['--yolo', '--session-id=id', '--prompt=Go on']],
  ['pi', ['-c', '--tools', 'read', 'Old task'], ['--tools', 'read', '--session-id', 'id', '--', 'Go on']],
])('resumes %s %j', (cli, args, expected, task = undefined) => {
  expect(commandLineFor({ cli, args }, { message: 'Go on', resumeSessionId: 'id' })).toEqual({ args: expected, task });
});
