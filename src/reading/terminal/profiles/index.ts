import type { CliProfile } from '../profile.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

/** The most distinctive frames come first. */
export const PROFILES: readonly CliProfile[] = [opencode, claude, gemini, codex];
