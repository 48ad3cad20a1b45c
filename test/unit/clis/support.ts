import { readFileSync } from 'node:fs';
import { agentEventSchema } from '../../../src/domain/observation.ts';
import { readHook } from '../../../src/reading/hooks.ts';
import { createTranscriptReader } from '../../../src/reading/transcripts.ts';

export function eventsOf(cli, ...lines) {
  const reader = createTranscriptReader(cli);
  return lines
    .flat()
    .flatMap((line) => reader.read(JSON.stringify(line)).map((event) => agentEventSchema.parse(event)));
}

export const hookEvents = (cli, name, fields = {}) => readHook(cli, { hook_event_name: name, ...fields }).events;
export const only = (kind, events) => events.filter((event) => event.kind === kind);
export const kinds = (events) => events.map(({ kind }) => kind);

/** A recording of the real program, less the fields that nothing reads. */
export const recorded = (name) =>
  readFileSync(`test/fixtures/clis/${name}.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** What happened, an event a line, without the calls' starts and the words on the way. */
export const storyOf = (events) =>
  events.flatMap(({ kind, subagent, step, text, by, refused, running }) => {
    if (/^(?:call|say|status)$/.test(kind)) return [];
    const action = step && (step.action?.split(' ')[0] ?? 'skipped');
    const words = [step?.kind, action, step?.failed && 'failed', text?.slice(0, 24), by, refused && 'refused', running];
    return [subagent && '>', kind, ...words].filter(Boolean).join(' ').trim();
  });
