import { CONFIDENT } from '../domain/analysis.ts';
import { elapsed } from '../domain/clock.ts';
import { formatDuration, SECOND } from '../domain/duration.ts';
import { quote } from '../messages/envelope.ts';
import type { AgentRecord } from '../record/record.ts';
import { isBusy } from '../record/state.ts';
import { awaitedSubagents } from '../record/threads.ts';
import type { ConditionRules, Detector, Found } from './condition.ts';
import { ESCALATE, REMIND, RESUME_LATER, UNSURE } from './ladder.ts';

/** A long reply can take 7 minutes. Escape would destroy it, so a person has this many `hungThreshold`s to look first. */
const PERSON_FIRST = 2;
const SUSPECTED = CONFIDENT - 10;

const detect: Detector = (record, { clock, thresholds, hasPassed }) => {
  const { signs, coverage, heartbeat, activeAt: since } = record;
  if (!isBusy(record) || coverage.silence === 0) return undefined;
  if (heartbeat?.operation && !hasPassed(heartbeat.receivedAt, heartbeat.operation.durationMs)) return undefined;
  const subagents = awaitedSubagents(record);
  const reported = (subagents.length > 0 ? subagents : [record.main]).flatMap(({ calls }) => calls).at(-1);
  const action = signs.command?.action ?? reported?.action;
  const asks = signs.command?.asks;
  const limit = (action || signs.compacting) && !asks ? thresholds.commandThreshold : thresholds.hungThreshold;
  if (!hasPassed(since, limit)) return hungBeforeFirstSight(record, thresholds.hungThreshold);

  const quiet = formatDuration(elapsed(clock, since));
  const found = { subject: action, result: asks, since };
  if (action && asks)
    return { ...found, confidence: 90, reason: `A command has waited ${quiet} for input`, evidence: [action, asks] };
  // Escape would refuse an approval that cannot be seen, or end all the subagents that it is waiting for.
  const waits =
    subagents.length > 0 || signs.command?.waits || reported?.tool === 'wait' || reported?.tool === 'delegate';
  const sure =
    (!action || coverage.dialogs) && !waits && hasPassed(since, limit + PERSON_FIRST * thresholds.hungThreshold);
  // Only a screen shows a reply while it is being written.
  const mayBeWriting = !action && !coverage.screen && !signs.busy && !hasPassed(since, 2 * limit);
  const confidence = mayBeWriting ? UNSURE : sure ? coverage.silence : SUSPECTED;
  const who = subagents.length > 0 ? 'A subagent' : 'It';
  if (action)
    return {
      ...found,
      confidence,
      reason: `${who} has been in one call for ${quiet}, with nothing new`,
      evidence: [action],
    };
  const evidence = signs.tokens === undefined ? [] : [`The token count has stood at ${signs.tokens}`];
  return { ...found, confidence, reason: `${who} looks busy, but nothing has moved for ${quiet}`, evidence };
};

/** A spinner such as "8m 22s · 0 tokens": past the deadline at under a token a second, and never seen to move. */
function hungBeforeFirstSight({ signs, activeAt, quietFrom }: Readonly<AgentRecord>, limit: number): Found | undefined {
  const { tokens = Infinity, turnMs = 0, command } = signs;
  if (command || turnMs < limit || tokens * SECOND >= turnMs || activeAt > quietFrom) return undefined;
  const evidence = [`${tokens} tokens in ${formatDuration(turnMs)}`];
  return {
    confidence: tokens ? UNSURE : SUSPECTED,
    reason: 'Its spinner has run long with next to no reply',
    evidence,
  };
}

export const hung: ConditionRules = {
  status: 'stuck',
  cause: 'stall',
  detect,
  // Without Escape a reminder only joins the queue, so weak evidence goes to a person and no further.
  ladder: ({ confidence }) =>
    confidence < CONFIDENT ? ESCALATE : { ...REMIND, interrupts: true, restart: RESUME_LATER },
  words: {
    label: 'Hung',
    state: 'hung',
    meaning: 'busy with nothing new for too long, or a command waits for input',
    nextStep: 'See whether it is writing a long reply, or its command is waiting for input.',
    reminder: ({ subject, time }) =>
      `${subject ? quote(subject, 100) : 'Your last step'} has shown nothing new for ${time}. Do not wait on it: use a timeout, a non-interactive flag or a smaller step.`,
    instead: 'give long commands a timeout and non-interactive flags',
  },
};
