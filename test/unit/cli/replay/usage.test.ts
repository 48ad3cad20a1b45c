import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { run } from '../../../../cli/replay/index.ts';
import { scratchFolder } from '../../../support/program.ts';
import { claudeReply, T0 } from '../../../support/requests.ts';

it("gives a transcript's usage, and none for a log", async () => {
  const [transcript, log] = ['a.jsonl', 'a.log'].map((name) => join(scratchFolder(), name));
  writeFileSync(transcript, [claudeReply('a', T0), claudeReply('a', T0 + 1)].join('\n'));
  writeFileSync(log, 'compiling\n');
  const printed = vi.spyOn(console, 'log').mockImplementation(() => {});
  await run(['--json', transcript, log]);
  expect(printed.mock.calls.map(([line]) => JSON.parse(line).usage)).toEqual([
    {
      inputTokens: 1000,
      outputTokens: 100,
      cacheWriteTokens: 0,
      cacheReadTokens: 0,
      costUsd: expect.closeTo(0.0045, 9),
    },
    undefined,
  ]);
  printed.mockRestore();
});
