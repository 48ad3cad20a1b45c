import { statusOf } from '../../conditions/index.ts';
import type { Ladder } from '../../conditions/ladder.ts';
import { withFullStop } from '../../domain/text.ts';
import { describeCondition } from '../../messages/conditions.ts';
import { noteTried, raiseSeverity, tellPerson } from '../incidents/incidents.ts';
import { lastStep, noteStep } from '../jobs/credit.ts';
import { actionById, addAction } from '../jobs/queue.ts';
import { tellLead } from '../lead/notices.ts';
import { whyHeld } from '../life.ts';
import type { Decision } from '../state.ts';
import { type StepContext, thresholdsOf } from '../transaction.ts';
import { troubleReason } from '../trouble.ts';
import { handoffFor, strategyFor } from './restarts.ts';

/** Has a person told, and the lead. `obstacle` is what stands in the way of a restart. */
export function escalate(at: StepContext, ladder: Ladder, obstacle: string | undefined): Decision {
  const { tx, agent, trouble, episode, open } = at;
  const { incident } = open;
  const { evidence } = agent.assessment.analysis;
  const reason = troubleReason(agent);
  // Only a limit is escalated twice: for information, and again if it does not clear.
  const overdue = episode.escalatedFor.includes(trouble);
  if (overdue) {
    episode.limitOverdue = true;
    raiseSeverity(tx, open, 'warning');
  } else {
    episode.escalatedFor.push(trouble);
  }
  if (lastStep(episode) !== 'restart') noteStep(episode, 'escalate');
  const forInformation = incident.severity === 'info';
  if (!forInformation && !whyHeld(agent))
    tellLead(tx, agent, `${agent.name} ${describeCondition(trouble)}; a person was alerted.`);
  // Those who join a shared cause add to its list, not to its alerts.
  if (incident.agent === null && incident.escalatedAt !== undefined && !overdue) {
    return { name: 'shared_cause', text: 'A person is told of this once, for all the agents it affects.' };
  }
  Object.assign(incident, { reason, evidence });
  if (episode.askedAgainAt !== undefined && incident.state === 'acknowledged') incident.state = 'escalated';
  if (ladder.restart && incident.agent !== null) {
    open.handoff = handoffFor(tx, agent, strategyFor(agent, ladder.restart.strategy));
  }
  addAction(tx, agent, { type: 'escalate', reason }, 'done', forInformation ? 'for information' : undefined);
  noteTried(tx, open, 'escalate', 'Alerted a person');
  // Someone who has turned restarts on would otherwise wait for one.
  const expectsRestart = ladder.restart !== undefined && thresholdsOf(tx, agent).autoRestart;
  const news = [
    withFullStop(reason),
    whatCameOfReminders(at),
    expectsRestart && obstacle && `As things stand it will not be restarted: ${obstacle}.`,
  ];
  tellPerson(tx, open, overdue ? whyStillLimited(at) : news.filter(Boolean).join(' '));
  return { name: 'escalate', text: 'Alerting a person.' };
}

function whyStillLimited({ agent, episode }: StepContext): string {
  const resumed = episode.nudges.some(({ about, fate }) => about === 'rate_limited' && fate === 'sent');
  return resumed || agent.assessment.particulars.selfRecovering
    ? 'The limit has not cleared when it should have.'
    : 'The limit should have cleared, but the tracker could not resume the work: tell the agent to go on.';
}

function whatCameOfReminders({
  tx,
  agent,
  trouble,
  episode: { skipsReminders, nudges },
}: StepContext): string | undefined {
  if (statusOf(trouble) === 'blocked') return undefined;
  if (skipsReminders) return 'This keeps happening on one task, so reminders were skipped.';
  const earlier = nudges.filter(({ at, fate }) => at < tx.now || fate !== 'queued');
  const [first] = earlier;
  if (!first) return undefined;
  if (earlier.some(({ fate }) => fate === 'sent')) return 'A reminder brought no lasting progress.';
  if (first.fate === 'observed') return 'No reminder was sent: observe mode.';
  const why = actionById(agent, first.actionId)?.detail;
  return withFullStop(`The reminder never reached it${why ? `: ${why}` : ''}`);
}
