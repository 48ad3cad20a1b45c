// The fixtures are the output of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0 on a scripted model.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { agentEventSchema } from '../../../src/domain/observation.ts';
import { readEventRecording } from '../../../src/reading/recording.ts';
import { followStream, type Stream } from '../../../src/reading/streams.ts';
import { eventsOf, kinds, only } from './support.ts';

const textOf = (name) => readFileSync(`test/fixtures/streams/${name}.jsonl`, 'utf8');
const recorded = (text) => readEventRecording(text).events.map(({ at, ...event }) => agentEventSchema.parse(event));

/** Shows the observations to a stream that is stored between them. */
function follow(observations) {
  let stream = undefined as Stream | undefined;
  return observations.flatMap((observation) => {
    const read = followStream(stream, observation);
    stream = read && JSON.parse(JSON.stringify(read.stream));
    return read?.events ?? [];
  });
}

describe.each(['claude', 'codex', 'gemini'])('the stream of %s', (cli) => {
  const text = textOf(`${cli}-finished`);
  const lines = `${text}${textOf(`${cli}-refused`)}`.trim().split('\n');

  it('has the steps and the last words of a headless run', () => {
    const events = recorded(text);
    expect(readEventRecording(text)).toMatchObject({ cli, damaged: [] });
    expect(only('session_start', events)).toMatchObject([{ headless: true }]);
    const steps = only('result', events).map(({ step }) => step);
    expect(steps).toHaveLength(3);
    expect(steps[0]).toMatchObject({ kind: 'shell', action: 'echo 42', output: '42' });
    expect(steps[2].output).toContain('Error: no rates');
    expect(events.at(-1)).toEqual({ kind: 'turn_end', text: 'The totals are right, and the rates file is missing.' });
  });

  it('ends in one API error when the request is refused', () => {
    const events = recorded(textOf(`${cli}-refused`));
    expect(only('api_error', events)).toEqual([events.at(-1)]);
  });

  it('is read among warnings, and behind times', () => {
    const logged = text.split('\n').map((line) => `2026-12-25T06:00:00Z ${line}`);
    expect(recorded(['Warning: no colours', ...logged].join('\n'))).toEqual(recorded(text));
  });

  it.each([
    ['new lines', (at) => ({ newLogLines: [lines[at]] })],
    ['a tail', (at) => ({ logTail: lines.slice(Math.max(0, at - 4), at + 1) })],
    [
      'a screen that wraps and scrolls',
      (at) => ({
        newLogLines: at < 3 ? [] : [lines[at - 3]],
        screen: { cols: 97, lines: lines.slice(Math.max(0, at - 2), at + 1).flatMap((line) => line.match(/.{0,97}/g)) },
      }),
    ],
  ])('gives each event once from %s', (_, observe) => {
    expect(follow(lines.map((_, at) => observe(at)))).toEqual(recorded(lines.join('\n')));
  });
});

it("leaves another program's JSON log alone", () => {
  const logTail = ['{"type":"error","message":"no"}', '{"type":"init","session_id":"1"}', '{"type":"result"}'];
  expect(followStream(undefined, { logTail })).toBeUndefined();
});

it('knows a headless run by its transcript', () => {
  const user = { type: 'user', entrypoint: 'sdk-cli', sessionId: 's', message: { content: 'Go' } };
  expect(only('session_start', eventsOf('claude', user, user))).toMatchObject([{ headless: true }]);
  expect(eventsOf('codex', { type: 'session_meta', payload: { source: 'exec' } })).toMatchObject([{ headless: true }]);
});

describe('a session saved as one document', () => {
  it("is read from Gemini CLI's chat", () => {
    const messages = [
      { id: '1', type: 'user', content: 'Add tax' },
      { id: '2', type: 'gemini', model: 'm', content: 'Added.' },
    ];
    const events = recorded(JSON.stringify({ sessionId: 's', projectHash: 'p', messages }, null, 2));
    expect(kinds(events)).toEqual(['session_start', 'prompt', 'say', 'turn_end']);
  });

  it("is read from opencode's export", () => {
    const state = { status: 'completed', input: { command: 'make' }, output: 'no rule', metadata: { exit: 2 } };
    const messages = [
      {
        info: { role: 'user' },
        parts: [
          { type: 'text', text: 'Build' },
          { type: 'text', text: 'A file', synthetic: true },
        ],
      },
      {
        info: { role: 'assistant', finish: 'tool-calls' },
        parts: [{ type: 'tool', tool: 'bash', callID: 'c', state }],
      },
      { info: { role: 'assistant', finish: 'stop' }, parts: [{ type: 'text', text: 'No Makefile.' }] },
    ];
    expect(recorded(JSON.stringify({ info: { id: 's', projectID: 'p' }, messages })).slice(1)).toMatchObject([
      { kind: 'prompt', text: 'Build' },
      { kind: 'call', tool: 'shell' },
      { step: { action: 'make', failed: true } },
      { kind: 'say' },
      { kind: 'turn_end', text: 'No Makefile.' },
    ]);
  });
});
