import type { Observation } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import type { Agent } from '../../policy/state.ts';
import { nextId, type Transaction } from '../../policy/transaction.ts';
import { actualStatus, hasEndedWell } from '../../policy/trouble.ts';
import { noteCommits } from './commits.ts';
import { endTask, noteRest, noteTaskStart } from './tasks.ts';
import { writeUsage } from './usage.ts';

/** Follows an agent's tasks and commits. It writes nothing, since a push has no effects of its own. */
export function noteWork(tx: Transaction, agent: Agent, observation: Observation): void {
  // After an eviction pushes are taken in again, though the books may have been saved since.
  if (tx.now < (agent.books?.notedAt ?? 0)) return;
  agent.books ??= {};
  const { books } = agent;
  books.notedAt = tx.now;
  noteTaskStart(books, agent, tx.now);
  noteCommits(books, agent, observation, tx.now);
  // A working agent says something at every step, and each would cost a row.
  if (actualStatus(agent) !== 'working') noteRest(books, agent, tx.situation(agent.name).lastMessage);
}

/** Sends to history what has changed in an agent's books. `leaving` is how its task ends, if it is being forgotten. */
export function writeBooks(tx: Transaction, agent: Agent, leaving?: 'left' | 'replaced'): void {
  const { books, cli, place } = agent;
  if (!books) return;
  const isStopped = agent.life.stage === 'stopped' || agent.assessment.hold !== undefined;
  const outcome = hasEndedWell(agent) ? (isStopped ? 'stopped' : 'ended') : leaving;
  if (outcome) endTask(books, outcome, tx.now);
  const who = { relay: tx.relay.id, agent: agent.name };
  const { records } = tx.effects;
  const whereabouts = hash(JSON.stringify([cli, place]));
  if (whereabouts !== books.whereabouts) records.push({ kind: 'agent', agent: { ...who, cli, place } });
  books.whereabouts = whereabouts;
  for (const task of books.unwritten?.tasks ?? []) records.push({ kind: 'task', task: { ...who, ...task } });
  for (const commit of books.unwritten?.commits ?? []) {
    records.push({ kind: 'commit', commit: { ...who, ...commit, id: nextId(tx) } });
  }
  books.unwritten = undefined;
  writeUsage(tx, agent, leaving !== undefined);
}
