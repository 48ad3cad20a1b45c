import {
  MESSAGE_MARK,
  type Observation,
  type RelayMessage,
  type Trail,
  type Workspace,
} from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { markedClosing } from '../../reading/last-words.ts';
import type { AgentMemory } from '../memory.ts';
import { noteContextLeft } from './context.ts';
import { noteClosing, noteNewWork, noteProgress, noteResponse, resumeWork } from './conversation.ts';
import { contentKey, keep, LINE_CHARS, learn, NOTE_CHARS, TASK_CHARS } from './keep.ts';

const MAX_MESSAGES = 20;
const MESSAGE_CHARS = 300;
const MAX_FILES = 30;
const MAX_TRAIL_ITEMS = 10;
const MAX_TASK_STATES = 10;

/** Takes in what the source says about the agent, as opposed to what the agent prints. */
export function takeReports(memory: AgentMemory, observation: Observation, now: number): void {
  memory.process = observation.process;
  memory.cli = observation.cli === undefined ? memory.cli : keep(observation.cli, LINE_CHARS);
  memory.personAttached = observation.personAttached ?? memory.personAttached;
  memory.atShell = observation.atShell ?? memory.atShell;
  memory.memoryMb = observation.memoryMb ?? memory.memoryMb;
  if (observation.continuityNote) memory.continuityNote = keep(observation.continuityNote, NOTE_CHARS);
  if (observation.task) takeGivenTask(memory, observation.task, now);
  if (observation.trail) takeTrail(memory, observation.trail, now);
  if (observation.workspace) takeWorkspace(memory, observation.workspace, now);
  for (const message of observation.messages?.slice(-MAX_MESSAGES) ?? [])
    takeMessage(memory, observation.name, message, now);
  if (!memory.output.framedBy) noteContextLeft(memory, observation.contextPercentLeft);
}

function takeGivenTask(memory: AgentMemory, task: string, now: number): void {
  const [before, digest] = [memory.givenTask, hash(task)];
  // A restarted agent's first prompt is our handoff, which a source may report as its task.
  if (digest === before || task.includes(MESSAGE_MARK)) return;
  memory.givenTask = digest;
  memory.task = keep(task, TASK_CHARS);
  if (before !== undefined || memory.work === 'none') memory.stirredAt = now;
  if (before !== undefined || !memory.stance) resumeWork(memory, now);
}

function takeTrail(memory: AgentMemory, trail: Trail, now: number): void {
  const items = (list: string[]): string[] => list.slice(-MAX_TRAIL_ITEMS).map((item) => keep(item, LINE_CHARS));
  const before = memory.trail;
  const task = keep(trail.task, NOTE_CHARS);
  memory.trail = {
    task,
    notes: items(trail.notes),
    nextSteps: items(trail.nextSteps),
    filesChanged: items(trail.filesChanged),
  };
  memory.task ||= task || undefined;
  const note = memory.trail.notes.at(-1);
  if (before && note !== undefined && !before.notes.includes(note)) noteProgress(memory, now);
}

function takeWorkspace(memory: AgentMemory, workspace: Workspace, now: number): void {
  const { digest, shared, progressStamp, lastCommit, currentTask } = workspace;
  const before = memory.workspace;
  memory.workspace = { digest, progressStamp, lastCommit: lastCommit && keep(lastCommit, LINE_CHARS) };
  // A tree that goes back to an earlier state is an edit being reverted.
  const changed = digest !== before?.digest && learn(memory, hash(digest)) && !shared;
  if (before && (changed || (progressStamp !== undefined && progressStamp !== before.progressStamp)))
    noteProgress(memory, now);
  if (digest !== before?.digest) noteFiles(memory, workspace.filesChanged);
  // Going to and fro between two states is no regression while each leaves new work behind.
  if (changed) memory.taskStates = memory.taskStates.slice(-1);

  const state = currentTask && keep(currentTask, LINE_CHARS);
  if (!state || state === memory.taskStates.at(-1)) return;
  if (before && !memory.taskStates.includes(state)) noteProgress(memory, now);
  if (!memory.task || memory.task === memory.taskStates.at(-1)) memory.task = state;
  memory.taskStates = [...memory.taskStates, state].slice(-MAX_TASK_STATES);
  memory.taskMovedAt = now;
}

export function noteFiles(memory: AgentMemory, files: readonly string[]): void {
  const kept = files.slice(-MAX_FILES).map((file) => keep(file, LINE_CHARS));
  memory.filesChanged = [...new Set([...memory.filesChanged, ...kept])].slice(-MAX_FILES);
}

function takeMessage(memory: AgentMemory, name: string, message: RelayMessage, now: number): void {
  const { from, to, text } = message;
  const at = Math.min(message.at, now);
  const kept = { from: keep(from, LINE_CHARS), to: keep(to, LINE_CHARS), text: keep(text, MESSAGE_CHARS), at };
  memory.messages = [...memory.messages, kept].slice(-MAX_MESSAGES);
  if (text.includes(MESSAGE_MARK)) return;
  if (from !== name) {
    // What is said in a channel is not an assignment.
    if (to === name) noteNewWork(memory, text, at);
    return;
  }
  noteResponse(memory);
  if (markedClosing(text)) noteClosing(memory, text, now);
  else if (learn(memory, contentKey(kept.text)) && (!memory.turn.ours || memory.turn.acted)) noteProgress(memory, at);
}
