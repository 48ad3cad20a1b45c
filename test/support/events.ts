import { readFileSync } from 'node:fs';
import { DEFAULT_THRESHOLDS } from '../../src/domain/thresholds.ts';
import { perceive } from '../../src/engine/perceive.ts';
import { readEventRecording } from '../../src/reading/recording.ts';
import { situationOf } from '../../src/record/situation.ts';

export const fixture = (name) => readFileSync(`${import.meta.dirname}/../fixtures/agent-events/${name}.jsonl`, 'utf8');

export const recorded = (name) => readEventRecording(fixture(name)).events;

/** An agent that is told of at given times. Its record goes through JSON between observations, as it does in storage. */
export function session() {
  let record = '';
  const judge = (stored, now, seen = {}, { pauses = [], ...context } = {}) => {
    const given = { clock: { now, pauses }, thresholds: DEFAULT_THRESHOLDS, sent: [], ...context };
    const result = perceive(
      stored ? JSON.parse(stored) : undefined,
      { name: 'Dev', process: 'running', ...seen },
      given,
    );
    const { assessment } = result;
    return [JSON.stringify(result.record), { ...assessment, ...assessment.analysis, ...assessment.particulars }];
  };
  const see = (now, seen, context) => {
    const [next, verdict] = judge(record, now, seen, context);
    record = next;
    return verdict;
  };
  /** How it would stand at `now` if nothing more came. */
  const at = (now, context) => judge(record, now, {}, context)[1];
  return {
    see,
    at,
    condition: (now, context) => at(now, context).condition,
    events: (now, ...events) => see(now, { events }),
    hooks: (now, ...events) => see(now, { events: events.map((event) => ({ ...event, fromHook: true })) }),
    beat: (now, beat) => see(now, { heartbeats: [{ receivedAt: now, status: 'active', sessionId: 'a', ...beat }] }),
    situation: () => situationOf(JSON.parse(record)),
    stepCount: () => JSON.parse(record).main.steps.total,
    size: () => record.length,
  };
}

export const prompt = (text = 'Fix the cart') => ({ kind: 'prompt', text });
export const call = (action, id) => ({ kind: 'call', action, id });
export const result = (action, output = 'ok', id) => ({ kind: 'result', id, step: { action, output } });
export const turnEnd = (text, waiting) => ({ kind: 'turn_end', text, waiting });
