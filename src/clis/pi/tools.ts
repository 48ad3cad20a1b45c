import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  bash: 'shell',
  powershell: 'shell',
  edit: { kind: 'edit', file: 'path' },
  write: { kind: 'edit', file: 'path' },
  read: { kind: 'read', file: 'path' },
  grep: 'read',
  find: 'read',
  ls: 'read',
};
