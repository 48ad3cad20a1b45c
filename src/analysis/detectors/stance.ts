import type { Stance } from '../memory.ts';
import type { Detector } from './evidence.ts';

const REASONS: Record<Stance['condition'], string> = {
  done: 'It ended its turn with nothing left to do',
  paused: 'It has said that it is waiting for something',
  asking: 'It has stopped to ask for something',
};

/** What the agent's last words declared, for as long as no new work has arrived. */
export function declared(condition: Stance['condition']): Detector {
  return ({ memory: { stance } }) => {
    if (stance?.condition !== condition) return undefined;
    const { confidence, words, since } = stance;
    return { condition, confidence, reason: REASONS[condition], evidence: [words], subject: words, since };
  };
}
