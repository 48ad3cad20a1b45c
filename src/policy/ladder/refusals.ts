import type { Situation } from '../../domain/situation.ts';
import { oneLine } from '../../domain/text.ts';
import type { Agent } from '../state.ts';

const REFUSED = 'Refused: ';

/** The reason that a person gave for refusing a dialog comes back as the call's error. It is no blocker to get past. */
export function withoutRefusals(situation: Situation, { actions }: Agent): Situation {
  const reasons = actions.flatMap(({ type, text }) =>
    type === 'answer' && text?.startsWith(REFUSED) ? oneLine(text.slice(REFUSED.length)) : [],
  );
  const isRefusal = (error: string): boolean => {
    const words = oneLine(error).replace(/^Error: |…$/g, '');
    return reasons.some((reason) => reason.includes(words));
  };
  return { ...situation, errors: situation.errors.filter((error) => !isRefusal(error)) };
}
