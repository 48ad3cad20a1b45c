import { expect, it } from 'vitest';
import { HOUR } from '../../../src/domain/duration.ts';
import { reportText } from '../../../src/messages/report.ts';
import { T0 } from '../../support/alerts.ts';
import { aReport } from '../../support/report.ts';

it("gives the totals, then each agent's trouble, task and time, with agents' text kept to plain lines", () => {
  const release = {
    name: 'Release',
    place: { cwd: '/src', project: 'shop', branch: 'main' },
    state: { condition: 'asking', status: 'blocked', reason: 'It asks which tag to use.', from: T0 - 2 * HOUR },
    tasks: [{ text: 'Publish\n\u001b[2Jit', outcome: 'open', lastWords: 'Which tag?', commits: [] }],
    ...{ blockedMs: 3 * HOUR, waitingMs: 2 * HOUR, commits: 1 },
  };
  const usage = { inputTokens: 1e6, outputTokens: 2e5, cacheWriteTokens: 0, cacheReadTokens: 0, costUsd: null };
  const tracker = { reminders: 2, interrupts: 0, restarts: 0, alerts: 1, costUsd: 0.02 };
  const agents = [release, { name: 'Api' }, { name: 'Spare', workingMs: 0 }];
  expect(reportText(aReport(agents, { tasksDone: 1, usage, knownCostUsd: 4.5, tracker }), 1)).toBe(
    `1 task done, 0 commits. Agents worked 1h.
1.2M tokens, $4.50+ API-equivalent.
The tracker: 2 reminders, 1 alert, $0.02 on its own model.

Release (shop, main)
  ! For 2h: It asks which tag to use.
  Unfinished: Publish [2Jit
    "Which tag?"
  worked 1h, waited 2h for a person, 1h at a limit, 1 commit

Not shown: 1 more agent, 1 at rest throughout.`,
  );
});

it('claims no cost where no tokens were counted', () => {
  expect(reportText(aReport([{ name: 'Api' }]))).not.toMatch(/\$|token/);
});
