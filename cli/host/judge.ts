import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type CliWith, clisWith, cliWith } from '../../src/clis/index.ts';
import { SECOND } from '../../src/domain/duration.ts';
import { JUDGE_TIMEOUT, type Judgement } from '../../src/domain/judgement.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { SYSTEM } from '../../src/llm/prompt.ts';
import { VERDICT_JSON_SCHEMA } from '../../src/llm/verdict.ts';
import { UsageError } from '../usage.ts';
import { Refusal } from './refusal.ts';
import type { HostSettings } from './settings.ts';
import { run } from './system/run.ts';

/** The instructions are the host's own, so its token buys verdicts and no other use of the user's subscription. */
export const judgeRequestSchema = z.object({ evidence: z.string().startsWith('<untrusted_data>').max(200_000) });

/** The CLI that `--judge` names. */
export function judgeNamed(name: string | undefined): CliWith<'judge'> | undefined {
  const cli = cliWith('judge', name);
  if (cli || name === undefined) return cli;
  const names = clisWith('judge').map((each) => each.name);
  throw new UsageError(`--judge takes ${names.join(' or ')}, not "${name}".`);
}

/** Puts the tracker's question to the user's own CLI, in an empty folder so that no project's settings apply. */
export async function askJudge({ judge: cli, stateDir }: HostSettings, evidence: string): Promise<Judgement> {
  if (!cli) throw new Refusal('not_found', 'The host was started without --judge.');
  const cwd = join(stateDir, 'judge');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  const { args, env, read } = cli.judge;
  const options = {
    cwd,
    env: { ...process.env, ...env },
    // The evidence is JSON, so this reads the same, and names no file to a CLI that would attach one.
    input: evidence.replaceAll('@', '\\u0040'),
    timeoutMs: JUDGE_TIMEOUT - 5 * SECOND,
    reportsOnStdout: true,
  };
  try {
    return read(await run(cli.name, args(SYSTEM, VERDICT_JSON_SCHEMA), options));
  } catch (error) {
    throw new Error(`The judge, ${cli.name}, gave no verdict: ${errorMessage(error)}`);
  }
}
