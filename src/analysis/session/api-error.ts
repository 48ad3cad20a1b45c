import type { Finding } from '../../domain/analysis.ts';
import type { ApiError } from './memory.ts';
import type { SessionDetector } from './types.ts';

const REASONS = {
  auth: 'The model provider refused its credentials',
  quota: 'Its credit or quota is used up',
  rate_limited: 'It has hit a usage limit',
  context_full: 'Its context is full',
  api_errors: 'Its turn ended in an API error',
};

/** The CLIs' own codes, for an error whose words are not recognised. */
const CODES = new Map<string | undefined, keyof typeof REASONS>([
  ['authentication_failed', 'auth'],
  ['unauthorized', 'auth'],
  ['billing_error', 'quota'],
  ['rate_limit', 'rate_limited'],
  ['usage_limit_reached', 'rate_limited'],
  ['usage_limit_exceeded', 'rate_limited'],
  ['prompt_too_long', 'context_full'],
  ['context_window_exceeded', 'context_full'],
]);

function classify(error: ApiError): Pick<Finding, 'resetAt'> & { condition: keyof typeof REASONS } {
  return { condition: CODES.get(error.code) ?? 'api_errors', resetAt: error.resetAt };
}

/** A turn that ended in an API error is not a rest. */
export const detectApiError: SessionDetector = ({ apiError, turn }) => {
  if (!apiError || turn?.state !== 'failed') return undefined;
  const { condition, resetAt } = classify(apiError);
  return {
    condition,
    confidence: 95,
    reason: REASONS[condition],
    evidence: [apiError.text],
    subject: apiError.text,
    count: apiError.count,
    resetAt,
    selfRecovering: condition === 'rate_limited' && apiError.code === 'usage_limit_reached',
    since: apiError.at,
  };
};
