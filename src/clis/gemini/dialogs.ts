import { permissionIn } from '../../reading/dialogs.ts';
import { fieldsOf } from '../../reading/events/json.ts';
import type { DialogProfile } from '../dialogs.ts';

/** Its dialogs are shown, but not answered: its hook takes no decision. */
export const dialogs: DialogProfile = {
  inHook({ notification_type, details }) {
    if (notification_type !== 'ToolPermission') return undefined;
    const { title, type, ...input } = fieldsOf(details);
    return {
      ...permissionIn({ tool_name: title, tool_input: input }),
      ...(type === 'ask_user' && { kind: 'question' }),
    };
  },
};
