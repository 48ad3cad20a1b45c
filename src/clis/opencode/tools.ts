import { planTool } from '../../reading/events/build.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  bash: 'shell',
  edit: 'edit',
  multiedit: 'edit',
  write: 'edit',
  apply_patch: 'edit',
  read: 'read',
  grep: 'read',
  glob: 'read',
  list: 'read',
  question: 'ask',
  task: 'delegate',
  todowrite: planTool('todos', 'content'),
};
