import type { Detector } from './evidence.ts';

export const detectMemoryUse: Detector = ({ memory: { memoryMb }, thresholds: { memoryLimitMb } }) => {
  if (memoryMb === undefined || memoryMb <= memoryLimitMb) return undefined;
  const subject = `${Math.round(memoryMb)} MB in use, of ${memoryLimitMb} MB allowed`;
  return {
    condition: 'memory',
    confidence: 95,
    reason: 'It is using more memory than its limit',
    evidence: [subject],
    subject,
  };
};
