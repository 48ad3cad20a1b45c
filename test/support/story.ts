import { SECOND } from '../../src/domain/duration.ts';
import { readHook } from '../../src/reading/hooks.ts';
import { createTranscriptReader } from '../../src/reading/transcripts.ts';
import { claude, prompt, watch } from './watch.ts';

export const SOURCES = [
  ['screen'],
  ['hooks'],
  ['transcript'],
  ['hooks', 'transcript'],
  ['screen', 'hooks', 'transcript'],
];

/** A session of Claude Code, told at once as its screen, its hooks and its transcript. The tracker gets `sources`. */
export function tell(sources) {
  const agent = watch();
  const transcript = createTranscriptReader('claude');
  const conversation = [];
  let calls = 0;

  function happen({ rows, busy, hooks, lines }) {
    conversation.push(...rows);
    const timestamp = new Date(agent.now + 10 * SECOND).toISOString();
    const hooked = hooks.flatMap(
      ([name, fields]) => readHook('claude', { hook_event_name: name, session_id: 's', ...fields }).events,
    );
    const written = lines.flatMap((line) => transcript.read(JSON.stringify({ timestamp, ...line })));
    const events = [...(sources.includes('hooks') ? hooked : []), ...(sources.includes('transcript') ? written : [])];
    const screen = claude(conversation, { spinner: busy ? '✻ Baking… (3s)' : undefined });
    agent.see({ events, ...(sources.includes('screen') && screen) }, 10 * SECOND);
    return story;
  }
  const user = (content) => ({ type: 'user', message: { content } });
  const assistant = (block, stop_reason) => ({
    type: 'assistant',
    message: { id: `m${++calls}`, content: [block], stop_reason },
  });
  const compaction = (trigger) => ({
    hooks: [
      ['PreCompact', { trigger }],
      ['PostCompact', { trigger }],
    ],
    lines: [{ type: 'system', subtype: 'compact_boundary', compactMetadata: { trigger } }],
  });

  const story = {
    asked: (text) =>
      happen({
        rows: [prompt(text)],
        busy: true,
        hooks: [['UserPromptSubmit', { prompt: text }]],
        lines: [user(text)],
      }),
    runs(command, output, failed = false) {
      const id = `call${++calls}`;
      const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: id };
      const error = `Exit code 1\n${output}`;
      return happen({
        rows: [[`● Bash(${command})`, `  ⎿  ${output}`]],
        busy: true,
        hooks: [
          ['PreToolUse', call],
          failed
            ? ['PostToolUseFailure', { ...call, error }]
            : ['PostToolUse', { ...call, tool_response: { stdout: output } }],
        ],
        lines: [
          assistant({ type: 'tool_use', id, name: 'Bash', input: { command } }, 'tool_use'),
          user([{ type: 'tool_result', tool_use_id: id, content: failed ? error : output, is_error: failed }]),
        ],
      });
    },
    ends: (text) =>
      happen({
        rows: [`● ${text}`, '✻ Cooked for 9s'],
        hooks: [['Stop', { last_assistant_message: text }]],
        lines: [assistant({ type: 'text', text }, 'end_turn'), { type: 'system', subtype: 'turn_duration' }],
      }),
    fails: (text, error) =>
      happen({
        rows: [`∷ ${text}`],
        hooks: [['StopFailure', { error, last_assistant_message: text }]],
        lines: [{ ...assistant({ type: 'text', text }), isApiErrorMessage: true, error }],
      }),
    isInterrupted: () =>
      happen({
        rows: ['  ⎿  Interrupted · What should Claude do instead?'],
        hooks: [['Interrupt', { reason: 'stop' }]],
        lines: [user('[Request interrupted by user]')],
      }),
    compacts: () => happen({ rows: ['✻ Conversation compacted'], busy: true, ...compaction('auto') }),
    isCompacted: () => happen({ rows: [[...prompt('/compact'), '  ⎿  Compacted']], ...compaction('manual') }),
    after: (time) => ({ ...agent.see({}, time), ...agent.situation() }),
  };
  return story;
}
