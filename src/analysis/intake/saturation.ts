import { SECOND } from '../../domain/duration.ts';
import type { Signs } from '../../reading/signs.ts';
import type { AgentMemory } from '../memory.ts';

const MAX_LAP_ENTRIES = 8;
/** Where nothing on screen counts tokens, a busy CLI is taken to go round once in this time. */
const LAP_MS = 20 * SECOND;

/**
 * A screen that holds nothing but one repeating cycle looks the same after another lap.
 * Gives the length of that cycle, in entries, when there is reason to think that it has gone round again.
 */
export function unseenLap(memory: AgentMemory, keys: number[], signs: Signs, tail: number, now: number): number {
  const { signs: before, tail: lastTail } = memory.output;
  // The first entry may be a prompt that the CLI pins to the top.
  const body = keys.slice(1);
  const length = lapLength(body);
  const laps = length > 0 ? Math.floor(keys.length / length) : 0;
  if (!signs.busy || !before.busy || signs.failure || signs.showsWelcome) return 0;
  if (signs.tokens !== undefined) {
    if (before.tokens === undefined || before.tokens === signs.tokens) return 0;
    // On a screen too small for two laps, a step that ended and changed nothing was the one in view.
    return laps >= 2 ? length : Number(signs.countsPerStep === true && !signs.command && tail === lastTail);
  }
  if (signs.command || laps < 2) return 0;
  const moved = before.command !== undefined || tail !== lastTail;
  return moved || (laps >= 3 && now - (memory.lastStepAt ?? now) >= LAP_MS) ? length : 0;
}

function lapLength(keys: number[]): number {
  for (let length = 1; length <= MAX_LAP_ENTRIES && length < keys.length; length++) {
    if (keys.every((key, index) => index < length || key === keys[index - length])) return length;
  }
  return 0;
}
