import type { Incident } from '../../domain/incident.ts';
import type { Pending } from '../../domain/pending.ts';
import { withFullStop } from '../../domain/text.ts';
import type { Agent, Episode, OpenIncident } from '../state.ts';
import { type Transaction, wakeBy } from '../transaction.ts';

export function agentOf({ fleet }: Transaction, { agent }: Incident): Agent | undefined {
  return fleet.agents.find(({ name }) => name === agent);
}

/** The dialog for an alert to show. One that calls nobody never brings a dialog that people have not been told of. */
export function dialogToShow(tx: Transaction, open: OpenIncident, forInformation: boolean): Pending | undefined {
  const pending = open.incident.state === 'resolved' ? undefined : agentOf(tx, open.incident)?.pending;
  if (!pending || (open.dialog?.id === pending.id && open.dialog.shownAt !== undefined)) return pending;
  if (forInformation) return undefined;
  open.dialog = { id: pending.id, shownAt: tx.now, answerable: pending.answerable };
  return pending;
}

/** Keeps up with the agent's dialog. Gives the correction that earlier alerts need, if their buttons no longer work. */
export function followDialog(tx: Transaction, open: OpenIncident): string | undefined {
  const agent = agentOf(tx, open.incident);
  const { dialog: known } = open;
  const pending = agent?.pending;
  if (pending?.id === known?.id) {
    if (!known?.answerable || pending?.answerable) return undefined;
    known.answerable = false;
    return 'An answer can no longer reach it from here.';
  }
  open.dialog = pending && { id: pending.id };
  if (agent?.episode && pending && open.alertedAt !== undefined && open.news.length === 0)
    alertAgain(tx, agent.episode);
  return known?.shownAt === undefined ? undefined : howItEnded(agent, known.shownAt);
}

/** A second dialog may follow the first with no work between. It goes up the ladder like any other. */
function alertAgain(tx: Transaction, episode: Episode): void {
  episode.escalatedFor = episode.escalatedFor.filter((each) => each !== 'asking' && each !== 'permission_prompt');
  episode.askedAgainAt = tx.now;
  wakeBy(tx, tx.now + 1);
}

function howItEnded(agent: Agent | undefined, shownAt: number): string {
  const answer = agent?.actions.findLast(
    ({ type, outcome, at }) => type === 'answer' && at >= shownAt && (outcome === 'sent' || outcome === 'queued'),
  );
  return answer ? withFullStop(`Answered by ${answer.by}. ${answer.text}`) : 'That dialog is no longer open.';
}
