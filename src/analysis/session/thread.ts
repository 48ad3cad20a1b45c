import type { AgentEvent, Step } from '../../domain/observation.ts';
import { clip } from '../../domain/text.ts';
import { type OpenCall, remember, type Thread } from './memory.ts';

const MAX_OPEN_CALLS = 8;
const OPEN_CALL_CHARS = 300;

function close(thread: Thread, id: string | undefined, action: string | undefined): void {
  const byId = thread.calls.findIndex((call) => id !== undefined && call.id === id);
  const short = clip(action ?? '', OPEN_CALL_CHARS);
  const index = byId >= 0 ? byId : thread.calls.findIndex((call) => call.action === short);
  if (index >= 0) thread.calls.splice(index, 1);
}

function takeSaid(thread: Thread): string | undefined {
  const { said } = thread;
  thread.said = undefined;
  return said;
}

/** Codex fires no hook for a patch that does not apply. Patches run alone, so the next call shows that it failed. */
function isPatch(call: OpenCall): boolean {
  return call.action.startsWith('apply_patch ');
}

function takeFailedPatches(thread: Thread): Step[] {
  const patches = thread.calls.filter(isPatch);
  thread.calls = thread.calls.filter((call) => !isPatch(call));
  return patches.map(({ action }) => ({ action, output: 'Error: the patch was not applied', failed: true }));
}

/** Follows one new event, and returns the steps that it completes. */
export function advanceThread(thread: Thread, event: AgentEvent, at: number, hooksOnly: boolean): Step[] {
  switch (event.kind) {
    case 'say': {
      const earlier = takeSaid(thread);
      thread.said = event.text;
      return earlier ? [{ say: earlier }] : [];
    }
    case 'call': {
      const failed = hooksOnly ? takeFailedPatches(thread) : [];
      remember(thread.calls, { id: event.id, action: clip(event.action, OPEN_CALL_CHARS), at }, MAX_OPEN_CALLS);
      return failed;
    }
    case 'result': {
      close(thread, event.id, event.step.action);
      const say = event.step.say ?? takeSaid(thread);
      return [say === undefined ? event.step : { ...event.step, say }];
    }
    case 'turn_end':
    case 'interrupted':
    case 'api_error':
      thread.calls = [];
      thread.said = undefined;
      return event.kind === 'turn_end' && event.text ? [{ say: event.text }] : [];
    default:
      return [];
  }
}

/** An echo completes no step, but the words that led up to it belong to one that is already counted. */
export function echoInThread(thread: Thread, event: AgentEvent): void {
  if (event.kind === 'result') close(thread, event.id, event.step.action);
  if (event.kind === 'result' || event.kind === 'turn_end') thread.said = undefined;
}
