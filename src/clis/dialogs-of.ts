import { dialogs as claude } from './claude/dialogs.ts';
import { dialogs as codex } from './codex/dialogs.ts';
import type { DialogProfile } from './dialogs.ts';
import { dialogs as gemini } from './gemini/dialogs.ts';

export function dialogsOf(cli: string | undefined): { dialogs: DialogProfile } {
  return { dialogs: new Map(Object.entries({ claude, codex, gemini })).get(cli ?? '') ?? {} };
}
