import {
  MESSAGE_MARK,
  type Observation,
  type RelayMessage,
  type Trail,
  type Workspace,
} from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { contentKey, keep, LINE_CHARS, remember } from '../reading/keep.ts';
import { markedClosing } from '../reading/last-words.ts';
import { takeContextLeft } from './context.ts';
import { takeEnding } from './ending.ts';
import type { FoldContext } from './fold.ts';
import { learn, noteFiles, noteProgress, noteResponse } from './progress.ts';
import type { AgentRecord } from './record.ts';
import { takeSessionId } from './session.ts';
import { setTask, takeGivenTask, taskOf } from './task.ts';
import { resumeWork, takeNewWork } from './turn.ts';

const NOTE_CHARS = 2000;
const MAX_MESSAGES = 20;
const MESSAGE_CHARS = 300;
const MAX_TRAIL_ITEMS = 10;
const MAX_TASK_STATES = 10;

/** Takes in what the source says about the agent, as opposed to what the agent prints. */
export function takeReports(record: AgentRecord, observation: Observation, { now, memoryLimitMb }: FoldContext): void {
  const { name, task, trail, workspace, continuityNote, memoryMb: mb, messages = [] } = observation;
  record.process = observation.process;
  record.cli = observation.cli === undefined ? record.cli : keep(observation.cli, LINE_CHARS);
  record.personAttached = observation.personAttached ?? record.personAttached;
  record.atShell = observation.atShell ?? record.atShell;
  takeSessionId(record, observation.sessionId);
  if (mb !== undefined) {
    const { since = now, samples = 0 } = record.memory ?? {};
    record.memory = mb > memoryLimitMb ? { mb, since, samples: samples + 1 } : undefined;
  }
  if (continuityNote) record.notes.continuityNote = keep(continuityNote, NOTE_CHARS);
  if (task) takeTask(record, task, now);
  if (trail) takeTrail(record, trail, now);
  if (workspace) takeWorkspace(record, workspace, now);
  for (const message of messages.slice(-MAX_MESSAGES)) takeMessage(record, name, message, now);
  if (!record.cursor.framedBy) takeContextLeft(record, observation.contextPercentLeft);
}

function takeTask(record: AgentRecord, task: string, now: number): void {
  const replaces = record.task.given !== undefined;
  if (!takeGivenTask(record, task)) return;
  if (replaces || record.turn.state === 'fresh') record.quietFrom = now;
  if (replaces) resumeWork(record, now);
}

function takeTrail(record: AgentRecord, trail: Trail, now: number): void {
  const items = (list: string[]): string[] => list.slice(-MAX_TRAIL_ITEMS).map((item) => keep(item, LINE_CHARS));
  const before = record.notes.trail;
  const [task, notes] = [keep(trail.task, NOTE_CHARS), items(trail.notes)];
  record.notes.trail = { task, notes, nextSteps: items(trail.nextSteps), filesChanged: items(trail.filesChanged) };
  if (task && !taskOf(record)) setTask(record.task, trail.task);
  const note = notes.at(-1);
  if (before && note !== undefined && !before.notes.includes(note)) noteProgress(record, now);
}

function takeWorkspace(record: AgentRecord, workspace: Workspace, now: number): void {
  const { digest, shared, progressStamp, lastCommit, currentTask } = workspace;
  const { workspace: before, taskStates } = record;
  record.workspace = { digest, progressStamp, lastCommit: lastCommit && keep(lastCommit, LINE_CHARS) };
  // A tree that goes back to an earlier state is an edit being reverted.
  const changed = digest !== before?.digest && learn(record, hash(digest)) && !shared;
  const stamped = progressStamp !== undefined && progressStamp !== before?.progressStamp;
  if (before && (changed || stamped)) noteProgress(record, now);
  if (digest !== before?.digest) noteFiles(record, workspace.filesChanged);
  // Going to and fro between two states is no regression while each leaves new work behind.
  if (changed) taskStates.names = taskStates.names.slice(-1);

  const [state, last] = [currentTask && keep(currentTask, LINE_CHARS), taskStates.names.at(-1)];
  if (!state || state === last) return;
  if (before && !taskStates.names.includes(state)) noteProgress(record, now);
  if ((taskOf(record) ?? last) === last) setTask(record.task, state);
  remember(taskStates.names, state, MAX_TASK_STATES);
  taskStates.movedAt = now;
}

function takeMessage(record: AgentRecord, name: string, message: RelayMessage, now: number): void {
  const { from, to, text } = message;
  const at = Math.min(message.at, now);
  const kept = { from: keep(from, LINE_CHARS), to: keep(to, LINE_CHARS), text: keep(text, MESSAGE_CHARS), at };
  remember(record.notes.messages, kept, MAX_MESSAGES);
  if (text.includes(MESSAGE_MARK)) return;
  if (from !== name) {
    // What is said in a channel is not an assignment.
    if (to === name) takeNewWork(record, text, at);
    return;
  }
  noteResponse(record);
  const mereReply = record.turn.prompt?.by === 'tracker' && !record.turn.acted;
  if (markedClosing(text)) takeEnding(record, text, now);
  else if (learn(record, contentKey(kept.text)) && !mereReply) noteProgress(record, at);
}
