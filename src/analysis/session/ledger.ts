import type { AgentEvent } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { type Ledger, remember } from './memory.ts';

/** More than an agent reports between two polls of its transcript. */
const LEDGER_SIZE = 120;

/** What a hook and a transcript agree on. Not the id: Gemini's hooks have none, and Codex has two for a call. */
function likeness(event: AgentEvent): string | undefined {
  switch (event.kind) {
    case 'prompt':
      return event.text;
    case 'call':
      return event.action;
    case 'result':
      return event.step.action;
    case 'turn_end':
      return event.text === undefined ? undefined : '';
    case 'compaction':
      return event.finished ? '' : undefined;
    case 'api_error':
    case 'interrupted':
      return '';
    default:
      return undefined;
  }
}

/** Whether the other source has already reported this event. Each report pairs off with one from the other side. */
export function isEcho(ledger: Ledger, event: AgentEvent): boolean {
  const text = likeness(event);
  if (text === undefined) return false;
  const digest = hash(`${event.kind} ${event.subagent ?? ''} ${text}`);
  const [own, other] = event.fromHook
    ? [ledger.hookOnly, ledger.transcriptOnly]
    : [ledger.transcriptOnly, ledger.hookOnly];
  const index = other.indexOf(digest);
  if (index >= 0) other.splice(index, 1);
  else remember(own, digest, LEDGER_SIZE);
  return index >= 0;
}

/** Whether this same source has already given the call's result: several hooks report one, and a start can come late. */
export function isRepeat(ledger: Ledger, event: AgentEvent): boolean {
  if ((event.kind !== 'call' && event.kind !== 'result') || event.id === undefined) return false;
  const digest = hash(`${event.fromHook === true} ${event.id}`);
  if (ledger.finishedCalls.includes(digest)) return true;
  if (event.kind === 'result') remember(ledger.finishedCalls, digest, LEDGER_SIZE);
  return false;
}
