import type { SessionDetector } from './types.ts';

/** No hook tells that a dialog was approved, so a screen, where there is one, has the last word. */
export const detectDialog: SessionDetector = ({ dialog, ended }, { hasScreen }) => {
  if (!dialog || ended || hasScreen) return undefined;
  return {
    condition: dialog.question ? 'asking' : 'permission_prompt',
    confidence: 85,
    reason: `It asked ${dialog.question ? 'a question' : 'for permission'}, and nothing has happened since`,
    evidence: [dialog.text],
    subject: dialog.text,
    since: dialog.at,
  };
};
