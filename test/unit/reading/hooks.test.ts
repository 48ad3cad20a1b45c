import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { analysisSchema } from '../../../src/domain/analysis.ts';
import { agentEventSchema } from '../../../src/domain/observation.ts';
import { shorten } from '../../../src/reading/events/shorten.ts';
import { readHeartbeat } from '../../../src/reading/heartbeat.ts';
import { readHook, replyToHook } from '../../../src/reading/hooks.ts';
import { readEventRecording } from '../../../src/reading/recording.ts';
import { createTranscriptReader } from '../../../src/reading/transcripts.ts';
import { fixture, session } from '../../support/events.ts';

const SECRET = `ghp_${'a1B2'.repeat(9)}`;
const hook = (cli, name, fields) => readHook(cli, { hook_event_name: name, session_id: 's', ...fields });

describe('shorten', () => {
  const long = (middle) => `${'a line\n'.repeat(500)}${middle}\n${'another\n'.repeat(500)}2 failed`;

  it('keeps both ends, and keeps apart texts that differ only in the middle', () => {
    expect(shorten(long('one'), 200)).toMatch(/^a line\n.*2 failed$/s);
    expect(shorten(long('one'), 200)).not.toBe(shorten(long('two'), 200));
    expect(shorten(long('took 12ms'), 200)).toBe(shorten(long('took 340ms'), 200));
  });

  it('leaves no part of a secret, wherever the cut falls', () => {
    for (let pad = 60; pad < 100; pad++) {
      expect(shorten(`${'x'.repeat(pad)} ${SECRET} ${'y'.repeat(300)}`, 200)).not.toContain('ghp_');
    }
  });

  it('is bounded and well formed', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), (text) => {
        const short = shorten(text, 100);
        return short.length <= 100 && short.isWellFormed();
      }),
      { seed: 1 },
    );
  });
});

describe('hook payloads', () => {
  it('redacts the command and its output', () => {
    const { events } = hook('claude', 'PostToolUse', {
      tool_name: 'Bash',
      tool_input: { command: `GH=${SECRET} gh auth token` },
      tool_response: { stdout: SECRET, stderr: '' },
    });
    expect(events[0].step.action).toContain('gh auth token');
    expect(JSON.stringify(events)).not.toContain(SECRET);
  });

  it("drops Gemini's process id and reads its exit code", () => {
    const llmContent = '<untrusted_context>\nOutput: no\nExit Code: 1\nProcess Group PGID: 141\n</untrusted_context>';
    const shell = { tool_name: 'run_shell_command', tool_input: { command: 'make', description: 'Try again' } };
    expect(hook('gemini', 'AfterTool', { ...shell, tool_response: { llmContent } }).events[0].step).toMatchObject({
      kind: 'shell',
      action: 'make',
      output: 'no\nExit Code: 1',
      failed: true,
    });
  });

  it('reports a rejected edit as a failure that changed no file', () => {
    const edit = { tool_name: 'Edit', tool_input: { file_path: 'a.js', old_string: 'x', new_string: 'y' } };
    const tool_calls = [{ ...edit, tool_response: '<tool_use_error>String not found</tool_use_error>' }];
    const [event] = hook('claude', 'PostToolBatch', { tool_calls }).events;
    expect(event.step).toMatchObject({ output: 'Error: String not found', failed: true });
    expect(event.files).toBeUndefined();
  });

  it.each(['PreCompress', 'SomethingNew', 'constructor', '__proto__'])('has no events for %s', (name) => {
    expect(hook('gemini', name).events).toEqual([]);
  });
});

describe('replies', () => {
  const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: 'Wake up' } });
  const block = { decision: 'block', reason: 'Wake up' };

  it.each([
    ['claude', 'PostToolBatch', {}, context('PostToolBatch')],
    ['codex', 'PostToolUse', {}, context('PostToolUse')],
    ['gemini', 'AfterTool', {}, context('AfterTool')],
    ['claude', 'Stop', {}, block],
    ['codex', 'Stop', {}, block],
    ['gemini', 'AfterAgent', {}, block],
    ['claude', 'Stop', { stop_hook_active: true }, {}],
    ['codex', 'Stop', { stop_hook_active: true }, {}],
    ['gemini', 'AfterAgent', { stop_hook_active: true }, {}],
    ['claude', 'PostToolBatch', { agent_id: 'sub' }, {}],
    ['claude', 'PermissionRequest', {}, {}],
    ['claude', 'StopFailure', {}, {}],
    ['gemini', 'BeforeTool', {}, {}],
  ])('answers %s %s %j', (cli, name, fields, reply) => {
    expect(replyToHook(hook(cli, name, fields), 'Wake up')).toEqual(reply);
    expect(replyToHook(hook(cli, name, fields), undefined)).toEqual({});
  });
});

describe('recordings', () => {
  const names = ['claude-subagent-compact', 'codex-finished', 'gemini-finished'].flatMap((name) => [
    `${name}.hooks`,
    `${name}.transcript`,
  ]);

  it.each(names)('knows the CLI of %s, even with a half-written last line', (name) => {
    expect(readEventRecording(`${fixture(name)}{"type":"us`).cli).toBe(name.split('-')[0]);
  });

  it.each(['', 'plain log', '{"level":"info","type":"user","message":"hi"}', '{"id":"a","task":"t","steps":[]}'])(
    'does not take %j for one',
    (text) => expect(readEventRecording(text)).toBeUndefined(),
  );

  it("takes our reply to a hook out of Gemini's transcript, where it would pass for new output", () => {
    const response = { output: 'same\n\n<hook_context>[Progress Tracker] You are repeating.</hook_context>' };
    const toolCalls = [{ id: 'c', name: 'glob', status: 'success', result: [{ functionResponse: { response } }] }];
    const events = createTranscriptReader('gemini').read(JSON.stringify({ id: 'm', type: 'gemini', toolCalls }));
    expect(events.at(-1).step.output).toBe('same');
  });

  it.each([
    ['on-request', ['call', 'dialog']],
    ['never', ['call']],
  ])('reads a Codex call that leaves the sandbox under the policy %s', (approval_policy, kinds) => {
    const input = 'await tools.exec_command({"cmd":"make","sandbox_permissions":"require_escalated"})';
    const lines = [
      { type: 'turn_context', payload: { approval_policy } },
      { type: 'response_item', payload: { type: 'custom_tool_call', name: 'exec', input } },
    ];
    const { events } = readEventRecording(lines.map((line) => JSON.stringify(line)).join('\n'));
    expect(events.map(({ kind }) => kind)).toEqual(kinds);
  });

  it("reads a subagent's own file as an agent's, up to its question or its answer", () => {
    const line = (block, stop_reason) =>
      JSON.stringify({
        type: 'assistant',
        isSidechain: true,
        agentId: 'a',
        message: { content: [block], stop_reason },
      });
    const ask = line({ type: 'tool_use', name: 'AskUserQuestion', input: { questions: [{ question: 'Which?' }] } });
    expect(readEventRecording(ask).events.at(-1)).toMatchObject({
      question: true,
      text: 'Which?',
      subagent: undefined,
    });
    expect(readEventRecording(line({ text: 'Three.' }, 'end_turn')).events.at(-1).kind).toBe('session_end');
  });

  it("takes Gemini CLI's own remarks for neither a prompt nor a reply", () => {
    const reader = createTranscriptReader('gemini');
    const lines = [
      { id: '1', type: 'gemini', content: [{ text: '[The previous response was interrupted.]' }], tokens: null },
      { id: '2', type: 'user', content: [{ text: 'System: Potential loop detected.' }] },
    ];
    expect(lines.flatMap((line) => reader.read(JSON.stringify(line)))).toEqual([]);
  });

  it("reads Codex's plain function calls", () => {
    const reader = createTranscriptReader('codex');
    const line = (payload) => reader.read(JSON.stringify({ type: 'response_item', payload }));
    line({ type: 'function_call', name: 'shell', call_id: 'c', arguments: '{"command":["bash","-lc","make"]}' });
    const output = 'Exit code: 2\nWall time: 0.4 seconds\nOutput:\nno rule';
    expect(line({ type: 'function_call_output', call_id: 'c', output })[0].step).toMatchObject({
      kind: 'shell',
      action: 'make',
      output: 'no rule',
      failed: true,
    });
  });

  /** The value with one of its parts, chosen by `path`, replaced. */
  function damage(value, [pick, ...path], junk) {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (pick === undefined || keys.length === 0) return junk;
    const key = keys[pick % keys.length];
    return Object.assign(structuredClone(value), { [key]: damage(value[key], path, junk) });
  }

  it.each(names)('gives valid events from %s with any field damaged', (name) => {
    const lines = fixture(name).trim().split('\n').map(JSON.parse);
    const path = fc.array(fc.nat(), { minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(path, fc.jsonValue({ maxDepth: 2 }), (picks, junk) => {
        const text = lines.map((line) => JSON.stringify(damage(line, picks, junk))).join('\n');
        const events = readEventRecording(text)?.events ?? [];
        for (const event of events) agentEventSchema.parse(event);
        expect(analysisSchema.safeParse(session().events(2e12, ...events).analysis).error).toBeUndefined();
      }),
      { seed: 1, numRuns: 80 },
    );
  });

  it('gives a heartbeat or an error for any JSON', () => {
    const keys = fc.constantFrom('agent', 'sessionId', 'status', 'timestamp', 'currentTask', 'operation');
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue())), (body) => {
        const read = readHeartbeat(body, 1);
        return 'error' in read ? read.error.includes('expected') : read.heartbeat.receivedAt === 1;
      }),
      { seed: 1 },
    );
  });
});
