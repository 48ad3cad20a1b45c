import { permissionIn } from '../../reading/dialogs.ts';
import type { DialogProfile } from '../dialogs.ts';

const HEADING = /^ {2}Would you like to (?:run|make) /;

/** No hook is held: Codex hides its dialog until the hook has ended. */
export const dialogs: DialogProfile = {
  inHook: (payload) => (payload.hook_event_name === 'PermissionRequest' ? permissionIn(payload) : undefined),
  keys: {
    // It has no frame, and a command may quote the heading, so the first one after the conversation counts.
    top: (above) => {
      const lastEntry = above.findLastIndex((row) => /^\S/.test(row));
      return lastEntry < 0 ? -1 : above.findIndex((row, index) => index > lastEntry && HEADING.test(row));
    },
    permission: HEADING,
    allow: /^Yes, proceed \(y\)$/,
    // The dialog for edits names the files, and leaves the changes above it.
    cut: /… \+?\d+ lines|^ {2}Would you like to make /,
  },
};
