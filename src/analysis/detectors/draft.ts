import type { Detector } from './evidence.ts';

/** A person's text in the input box. While the agent is busy it is only typing ahead. */
export const detectDraft: Detector = ({ memory: { output }, busy }) => {
  const { draft } = output.signs;
  if (draft?.whose !== 'person' || busy) return undefined;
  return {
    condition: 'unsent_input',
    confidence: output.source === 'cli' ? 90 : 70,
    reason: 'Text has been typed into its input box but not sent',
    evidence: [draft.text],
    subject: draft.text,
    since: output.draftSince,
  };
};
