import type { Detector } from './evidence.ts';

/** A fatal error at the end of the agent's own log. One that a known CLI shows is some command's output. */
export const detectFatalError: Detector = ({ memory: { output } }) => {
  if (!output.fatal || output.framedBy) return undefined;
  const { text } = output.fatal;
  return {
    condition: 'critical_error',
    confidence: 80,
    reason: 'Its log ends in a fatal error',
    evidence: [text],
    subject: text,
  };
};
