import { readFileSync } from 'node:fs';
import { DEFAULT_THRESHOLDS } from '../../src/domain/thresholds.ts';
import { perceive } from '../../src/engine/perceive.ts';
import { situationOf } from '../../src/record/situation.ts';

export const START = Date.UTC(2026, 11, 25, 5, 30);

/** The last screens of real CLIs, each recorded in a known state. */
export const RECORDED = ['claude', 'codex', 'gemini', 'opencode'].flatMap((cli) =>
  readFileSync(new URL(`../fixtures/terminals/${cli}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)),
);

export const recorded = (name) => ({ screen: RECORDED.find((each) => each.name === name).screen });

/** One agent on a virtual clock. Its record goes through JSON between looks, as it does in storage. */
export function watch(overrides = {}) {
  const thresholds = { ...DEFAULT_THRESHOLDS, ...overrides };
  const agent = {
    now: START,
    pauses: [],
    sent: [],
    record: undefined,
    see(seen = {}, after = 0) {
      agent.now += after;
      const context = { clock: { now: agent.now, pauses: agent.pauses }, thresholds, sent: agent.sent };
      const { record, assessment } = perceive(agent.record, { name: 'Dev', process: 'running', ...seen }, context);
      agent.record = JSON.parse(JSON.stringify(record));
      return { ...assessment, ...assessment.analysis };
    },
    remind(ref) {
      const advice = 'Carry on, or answer with a line starting BLOCKED: and why, or DONE: if it is finished.';
      const text = `[Progress Tracker] You have made no progress on "Fix the parser" for 5m. ${advice} (ref ${ref})`;
      agent.sent.push({ ref, text, at: agent.now });
      return text;
    },
    situation: () => situationOf(agent.record),
  };
  return agent;
}

export const wrap = (text, cols) => text.match(new RegExp(`.{1,${cols}}`, 'g')) ?? [''];

/** A prompt as Claude Code draws it. */
export const prompt = (text) => wrap(text, 70).map((row, index) => `${index ? ' ' : '❯'} ${row}`);

/** Claude Code's frame around a conversation, on a screen of 24 rows. */
export function claude(conversation, { spinner, draft = '', footer = '' } = {}) {
  const rule = '─'.repeat(80);
  const hints = `  ⏵⏵ bypass permissions on${spinner ? ' · esc to interrupt' : ''}${footer}`;
  const rows = [
    ...conversation.flatMap((entry) => [entry, ''].flat()),
    spinner ?? '',
    rule,
    ...prompt(draft),
    rule,
    hints,
  ];
  return { screen: { cols: 80, lines: rows.slice(-24).map((row) => row.trimEnd()), dim: [] } };
}

/** What a program that prints `text` leaves on a terminal. */
export function terminal(text, cols = 80) {
  const lines = text
    .split('\n')
    .flatMap((line) => wrap(line, cols))
    .slice(-24);
  const cursor = { row: lines.length - 1, col: lines.at(-1).length };
  return { screen: { cols, lines: lines.map((line) => line.trimEnd()), cursor } };
}
