import type { CliProfile } from '../reading/terminal/profile.ts';
import { claude } from './claude/index.ts';
import type { AgentCli } from './cli.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';

/** Screens are tried in this order, so the most distinctive come first. */
export const CLIS: readonly AgentCli[] = [opencode, pi, copilot, claude, gemini, codex];

export const PROFILES: readonly CliProfile[] = CLIS.flatMap(({ screen }) => screen ?? []);

export type CliWith<Part extends keyof AgentCli> = AgentCli & Required<Pick<AgentCli, Part>>;

/** The CLIs that have this part, by name. */
export function clisWith<Part extends keyof AgentCli>(part: Part): CliWith<Part>[] {
  return CLIS.filter((cli): cli is CliWith<Part> => part in cli).sort((a, b) => a.name.localeCompare(b.name));
}

/** The CLI of this name, if it has this part. */
export function cliWith<Part extends keyof AgentCli>(part: Part, name: unknown): CliWith<Part> | undefined {
  return CLIS.find((cli): cli is CliWith<Part> => cli.name === name && part in cli);
}

/** The CLI that a program's name or path stands for. */
export function cliOfProgram(program: string): AgentCli | undefined {
  const file = program.slice(program.lastIndexOf('/') + 1).replace(/\.(?:[cm]?js|exe)$/, '');
  return (
    CLIS.find(({ name }) => name === file) ??
    CLIS.find(({ npmPackage }) => npmPackage && program.includes(`/node_modules/${npmPackage}/`))
  );
}
