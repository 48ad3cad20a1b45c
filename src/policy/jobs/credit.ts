import type { ActionRecord } from '../../domain/history.ts';
import type { LadderStep } from '../../domain/incident.ts';
import type { Agent, Episode } from '../state.ts';
import type { Transaction } from '../transaction.ts';

const KEPT_STEPS = 8;

export function noteStep(episode: Episode, step: LadderStep, actionId?: string): void {
  episode.steps = [...episode.steps, { step, actionId }].slice(-KEPT_STEPS);
}

/** The step that a recovery is credited to. */
export function lastStep({ steps }: Episode): LadderStep | undefined {
  return steps.at(-1)?.step;
}

/** A step is listed as taken when it is queued. This takes that back, if it was skipped or failed. */
export function withdrawCredit(tx: Transaction, { name, episode }: Agent, action: ActionRecord | undefined): void {
  if (action?.outcome !== 'skipped' && action?.outcome !== 'failed') return;
  if (episode) episode.steps = episode.steps.filter(({ actionId }) => actionId !== action.id);
  const incident = tx.fleet.incidents.find((open) => open.incident.id === action.incidentId)?.incident;
  const entry = incident?.tried.find(
    ({ at, step, text }) => at === action.at && step === action.type && text.includes(name),
  );
  if (!incident || !entry) return;
  entry.text = `Tried to ${action.type} ${name}, but ${action.detail ?? 'could not'}`;
  tx.effects.incidents.set(incident.id, { ...tx.effects.incidents.get(incident.id), incident });
}
