import { readFileSync } from 'node:fs';
import { foldSession, newSession, restartSession, viewSession } from '../../../src/analysis/session/index.ts';
import { DEFAULT_THRESHOLDS } from '../../../src/domain/thresholds.ts';
import { readEventRecording } from '../../../src/reading/recording.ts';

export const fixture = (name) =>
  readFileSync(`${import.meta.dirname}/../../fixtures/agent-events/${name}.jsonl`, 'utf8');

export const recorded = (name) => readEventRecording(fixture(name)).events;

/** A session on a fake clock, stored as JSON between observations as the monitor stores it. */
export function watch() {
  let memory = newSession();
  const steps = [];
  const fold = (observation, now) => {
    const news = foldSession(memory, observation, now);
    memory = JSON.parse(JSON.stringify(memory));
    steps.push(...news.steps.map(({ step }) => step));
    return news;
  };
  const view = (now, { pauses = [], ...context } = {}) =>
    viewSession(memory, {
      clock: { now, pauses },
      thresholds: DEFAULT_THRESHOLDS,
      hasScreen: false,
      hasOutput: false,
      ...context,
    });
  return {
    steps,
    view,
    size: () => JSON.stringify(memory).length,
    events: (now, ...events) => fold({ events }, now),
    hooks: (now, ...events) => fold({ events: events.map((event) => ({ ...event, fromHook: true })) }, now),
    beat: (now, beat) => fold({ heartbeats: [{ receivedAt: now, status: 'active', sessionId: 'a', ...beat }] }, now),
    finding: (now, context) => view(now, context).findings[0],
    condition: (now, context) => view(now, context).findings[0]?.condition,
    restart(now) {
      memory = restartSession(memory, now);
    },
  };
}

export const prompt = (text = 'Fix the cart') => ({ kind: 'prompt', text });
export const call = (action, id) => ({ kind: 'call', action, id });
export const result = (action, output = 'ok', id) => ({ kind: 'result', id, step: { action, output } });
export const turnEnd = (text, waiting) => ({ kind: 'turn_end', text, waiting });
