import type { ConditionRules } from '../conditions/condition.ts';
import { CONDITIONS } from '../conditions/index.ts';
import type { IncidentCondition } from '../domain/incident.ts';

type Words = Pick<ConditionRules['words'], 'label' | 'state' | 'nextStep'>;

const UNREACHABLE: Words = {
  label: 'Unreachable',
  state: 'unreachable',
  nextStep: 'Check that the relay is running, and that its url and apiKey have not changed.',
};
const MANUAL: Words = { label: 'Raised by a person', state: 'flagged by a person', nextStep: null };

/** What people are told of an agent's condition, or of the two that only an incident has. */
export function wordsFor(condition: IncidentCondition): Words {
  return condition === 'unreachable' ? UNREACHABLE : condition === 'manual' ? MANUAL : CONDITIONS[condition].words;
}

export function stateOf(condition: IncidentCondition): string {
  return wordsFor(condition).state;
}

export function describeCondition(condition: IncidentCondition): string {
  return `is ${stateOf(condition)}`;
}
