import type { Assessment, TypingHazard } from '../domain/analysis.ts';
import type { Screen } from '../domain/observation.ts';
import { readPlain } from '../reading/logs/read-plain.ts';
import { readCli } from '../reading/terminal/read-cli.ts';
import { type JobContext, look } from './context.ts';

/** A CLI takes keys that come in a burst for a paste, in which Enter does not submit. */
export const SETTLE_MS = 600;
/** One press may wipe only part of a long draft. */
const MAX_CLEARS = 12;
export const MAX_ENTERS = 2;

/** How a CLI shows a long paste. For opencode, 150 characters are long. */
export const CHIP = /^\[Pasted? [^\]]*\]$/i;

export const HAZARDS: Record<TypingHazard, string> = {
  dialog: 'a dialog is open',
  draft: "someone's text is in the input box",
  own_draft: 'an earlier message could not be cleared from the input box',
  person: 'a person is at the terminal',
  limit_wait: 'typing would cancel its wait for the limit',
  shell: 'the terminal is at a shell',
  gone: 'the agent is gone',
  unreadable: 'its screen could not be read',
};

/** A fresh read of an agent's terminal. */
export interface Reading {
  assessment: Assessment;
  hazard: TypingHazard | undefined;
  cli: string | undefined;
  /** What is in the input box. */
  draft: string | undefined;
  /** Whether these words are on the screen or in the log, however they are wrapped or framed. */
  shows(words: string): boolean;
}

export const squash = (text: string): string => text.replace(/[\s│┃]/g, '');

function draftOn(screen: Screen, cli: string | undefined): string | undefined {
  const lines = screen.lines.slice(0, screen.lines.findLastIndex(Boolean) + 1);
  return (readCli(screen, cli, []) ?? readPlain(lines, true, [])).signs.draft?.text;
}

export async function read(context: JobContext): Promise<Reading> {
  const observation = await look(context);
  const assessment = context.assess(observation);
  const text = squash([...(observation.screen?.lines ?? []), ...(observation.logTail ?? [])].join(''));
  let hazard = assessment.hazard ?? (assessment.analysis.safeToType ? undefined : 'unreadable');
  if (observation.unread) hazard = 'unreadable';
  if (observation.process !== 'running') hazard = 'gone';
  const draft = observation.screen && draftOn(observation.screen, observation.cli);
  return { assessment, hazard, draft, cli: observation.cli, shows: (words) => text.includes(squash(words)) };
}

export async function settle(context: JobContext, ms = SETTLE_MS): Promise<Reading> {
  await context.sleep(ms);
  return read(context);
}

/** Wipes the input box for as long as it holds one of these kinds of draft. */
export async function clearDraft(context: JobContext, first: Reading, kinds: TypingHazard[]): Promise<Reading> {
  let reading = first;
  for (let clears = 0; reading.hazard && kinds.includes(reading.hazard) && clears < MAX_CLEARS; clears++) {
    await context.client.press(context.agent, 'clear');
    reading = await settle(context, SETTLE_MS / 4);
  }
  return reading;
}
