import type { SessionDetector } from './types.ts';

/** One retry is ordinary work. */
const MIN_RETRIES = 2;

/** Claude Code's transcript notes each attempt at a request, though not why the one before it failed. */
export const detectRetries: SessionDetector = ({ requests, turn }) => {
  if (!requests || requests.count <= MIN_RETRIES || turn?.state !== 'busy') return undefined;
  return {
    condition: 'api_errors',
    confidence: 80,
    reason: 'The CLI keeps retrying a request to its model',
    evidence: [`${requests.count} attempts without an answer`],
    count: requests.count,
    selfRecovering: true,
    since: requests.firstAt,
  };
};
