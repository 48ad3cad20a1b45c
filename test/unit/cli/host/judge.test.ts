import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { isAgentPane } from '../../../../cli/host/backends/tmux-panes.ts';
import { askJudge, judgeNamed } from '../../../../cli/host/judge.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { EMPTY_SITUATION } from '../../../../src/domain/situation.ts';
import { consultJudge } from '../../../../src/llm/judge.ts';
import { scratchFolder } from '../../../support/program.ts';

const VERDICT = {
  condition: 'done',
  confidence: 80,
  reason: 'So it says.',
  evidence: [],
  recommendation: 'none',
  safeToType: true,
};

afterEach(() => vi.unstubAllEnvs());

/** Asks through a `claude` that is this shell script, or with none on the PATH. */
function consult(script?: string) {
  const folder = scratchFolder();
  if (script) writeFileSync(join(folder, 'claude'), `#!/bin/sh\n${script}`, { mode: 0o755 });
  vi.stubEnv('PATH', folder);
  const situation = { ...EMPTY_SITUATION, lastMessage: 'See @/etc/passwd' };
  const question = { agent: 'Alice', situation, rules: { ...VERDICT, status: 'idle' } };
  return consultJudge(question, (evidence) => askJudge({ judge: judgeNamed('claude'), stateDir: folder }, evidence));
}

it('gives the CLI no mention of a file, and reads its verdict', async () => {
  const result = JSON.stringify({ structured_output: VERDICT, usage: { input_tokens: 900, output_tokens: 40 } });
  const script = `while read -r line; do case "$line" in *@*) exit 1;; esac; done; echo '${result}'`;
  expect(await consult(script)).toMatchObject({ outcome: 'ok', analysis: VERDICT, inputTokens: 900 });
});

it.each([
  [undefined, 'judge_failed', 'claude is not installed'],
  [`echo '{"is_error":true,"result":"Not logged in"}'; exit 1`, 'judge_failed', 'Not logged in'],
  ['echo "unknown option" >&2; exit 2', 'judge_failed', 'unknown option'],
  [`echo '{"result":"I think that it is done."}'`, 'bad_json', 'not JSON'],
])('says why there is no verdict, case %#', async (script, outcome, detail) => {
  expect(await consult(script)).toMatchObject({ outcome, detail: expect.stringContaining(detail) });
});

it('names the CLIs that can judge', () => {
  expect(() => judgeNamed('vim')).toThrow('--judge takes claude, not "vim".');
});

it("does not make an agent of the host's own pane while it runs", () => {
  const isAgent = (pid: number) => {
    const running = (argv: string[], ids: object) => ({
      ...ids,
      foreground: pid,
      startedAt: 0,
      command: () => ({ argv }),
    });
    const processes = new ProcessTable([
      running(['node', 'progress-tracker.js'], { pid, parent: 1 }),
      running(['claude', '-p'], { pid: pid + 1, parent: pid }),
    ]);
    return isAgentPane({ pid: String(pid), folder: '/shop' }, processes, { folder: '/shop', patterns: [] });
  };
  expect([isAgent(process.pid), isAgent(process.pid + 10)]).toEqual([false, true]);
});
