import type { Detector } from './evidence.ts';

/** Someone else's text in the input box. While the agent is busy it is only typing ahead. */
export const detectDraft: Detector = ({ memory: { output }, busy }) => {
  const { draft } = output.signs;
  if (busy || (draft?.whose !== 'person' && draft?.whose !== 'broker')) return undefined;
  return {
    condition: 'unsent_input',
    confidence: output.source === 'cli' ? 90 : 70,
    reason: `${draft.whose === 'broker' ? 'The broker' : 'Someone'} has typed into its input box, but not sent it`,
    evidence: [draft.text],
    subject: draft.text,
    since: output.draftSince,
  };
};
