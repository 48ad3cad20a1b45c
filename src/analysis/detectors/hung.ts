import { elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import type { Signs } from '../../reading/signs.ts';
import type { Detector } from './evidence.ts';

/** Busy on screen, with nothing moving but spinners and timers. */
export const detectHang: Detector = ({ memory, session, clock, thresholds, hasPassed }) => {
  const { signs, source, stalledAtFirstSight } = memory.output;
  // Events know of an open command that an unknown program's spinner hides.
  if (!signs.busy || (source !== 'cli' && session.busy !== undefined)) return undefined;
  const { tokens, turnMs = 0, compacting } = signs;
  const [reportedCall] = memory.session.main.calls;
  const command: Signs['command'] = signs.command ?? reportedCall;
  const since = memory.activeAt;
  const slow = compacting || (command && !command.asks);
  if (!hasPassed(since, slow ? thresholds.commandThreshold : thresholds.hungThreshold)) {
    if (!stalledAtFirstSight || since > memory.stirredAt) return undefined;
    const evidence = [`${tokens} tokens in ${formatDuration(turnMs)}`];
    return {
      condition: 'hung',
      confidence: tokens ? 45 : 65,
      reason: 'Its spinner has run long with next to no reply',
      evidence,
    };
  }

  const quiet = formatDuration(elapsed(clock, since));
  const finding = { condition: 'hung', subject: command?.action, result: command?.asks, since } as const;
  if (command?.asks) {
    return {
      ...finding,
      confidence: 90,
      reason: `A command has waited ${quiet} for input`,
      evidence: [command.action, command.asks],
    };
  }
  if (command)
    return {
      ...finding,
      confidence: 80,
      reason: `A command has shown nothing for ${quiet}`,
      evidence: [command.action],
    };
  const evidence = tokens === undefined ? [] : [`The token count has stood at ${tokens}`];
  return {
    ...finding,
    confidence: source === 'cli' ? 85 : 75,
    reason: `It looks busy, but nothing has moved for ${quiet}`,
    evidence,
  };
};
