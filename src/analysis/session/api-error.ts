import { causeOf, type FailureCondition } from '../../reading/failure.ts';
import { parseResetTime } from '../../reading/reset-time.ts';
import type { ApiError } from './memory.ts';
import type { SessionDetector } from './types.ts';

const REASONS: Record<FailureCondition, string> = {
  auth: 'The model provider refused its credentials',
  quota: 'Its credit or quota is used up',
  rate_limited: 'It has hit a usage limit',
  context_full: 'Its context is full',
  api_errors: 'Its turn ended in an API error',
};

/** The CLIs' own codes, for an error whose words are not recognised. */
const CODES = new Map<string | undefined, FailureCondition>([
  ['authentication_failed', 'auth'],
  ['unauthorized', 'auth'],
  ['billing_error', 'quota'],
  ['rate_limit', 'rate_limited'],
  ['usage_limit_reached', 'rate_limited'],
  ['usage_limit_exceeded', 'rate_limited'],
  ['prompt_too_long', 'context_full'],
  ['context_window_exceeded', 'context_full'],
]);

function conditionOf({ text, code }: ApiError): FailureCondition {
  const cause = causeOf(text);
  return cause && cause !== 'api_errors' ? cause : (CODES.get(code) ?? 'api_errors');
}

/** A turn that ended in an API error is not a rest. */
export const detectApiError: SessionDetector = ({ apiError, turn }) => {
  if (!apiError || turn?.state !== 'failed') return undefined;
  const condition = conditionOf(apiError);
  const limited = condition === 'rate_limited';
  return {
    condition,
    confidence: 95,
    reason: REASONS[condition],
    evidence: [apiError.text],
    subject: apiError.text,
    count: apiError.count,
    resetAt: limited ? (apiError.resetAt ?? parseResetTime(apiError.text, apiError.at)) : undefined,
    // Claude Code waits out this limit and goes on by itself.
    selfRecovering: limited && apiError.code === 'usage_limit_reached',
    since: apiError.at,
  };
};
