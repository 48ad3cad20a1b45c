import type { Condition, Status } from '../domain/analysis.ts';
import { apiErrors } from './api-errors.ts';
import { asking } from './asking.ts';
import { auth } from './auth.ts';
import type { ConditionRules } from './condition.ts';
import { contextFull } from './context-full.ts';
import { contextLow } from './context-low.ts';
import { criticalError } from './critical-error.ts';
import { done } from './done.ts';
import { errorLoop } from './error-loop.ts';
import { exited } from './exited.ts';
import { hung } from './hung.ts';
import { idle } from './idle.ts';
import { loop } from './loop.ts';
import { memory } from './memory.ts';
import { minimalReplies } from './minimal-replies.ts';
import { paused } from './paused.ts';
import { permissionPrompt } from './permission-prompt.ts';
import { quota } from './quota.ts';
import { rateLimited } from './rate-limited.ts';
import { regression } from './regression.ts';
import { silent } from './silent.ts';
import { unsentInput } from './unsent-input.ts';
import { working } from './working.ts';

/** The first to fire wins: an agent that is gone, then one that needs a person, one at rest, and one that is stuck. */
export const CONDITIONS: Record<Condition, ConditionRules> = {
  exited,
  auth,
  quota,
  rate_limited: rateLimited,
  context_full: contextFull,
  api_errors: apiErrors,
  permission_prompt: permissionPrompt,
  critical_error: criticalError,
  memory,
  unsent_input: unsentInput,
  asking,
  done,
  silent,
  paused,
  hung,
  minimal_replies: minimalReplies,
  regression,
  error_loop: errorLoop,
  loop,
  context_low: contextLow,
  idle,
  working,
};

export function causeBehind(condition: Condition): ConditionRules['cause'] {
  return CONDITIONS[condition].cause;
}

export function statusOf(condition: Condition): Status {
  return CONDITIONS[condition].status;
}
