import { jsx } from 'hono/jsx';
import { describe, expect, it } from 'vitest';
import { EMPTY_SITUATION } from '../../../src/domain/situation.ts';
import { ReportPage } from '../../../src/http/dashboard/pages/report.tsx';
import { Activity } from '../../../src/http/dashboard/parts/activity.tsx';
import { AgentBadge } from '../../../src/http/dashboard/parts/agent-table.tsx';
import { Diagnosis } from '../../../src/http/dashboard/parts/diagnosis.tsx';
import { aReport } from '../../support/report.ts';

const html = (part, props) => String(jsx(part, props));
const at = Date.parse('2030-01-07T08:30:05Z');

describe('activity', () => {
  const handoff = {
    id: '1',
    at,
    agent: 'Api',
    type: 'notice',
    reason: 'the handoff for its new process',
    outcome: 'sent',
  };

  it('calls a handoff a handoff, gives its time, and names its agent unless the page is that one’s', () => {
    const shared = html(Activity, { actions: [handoff], events: [], about: null });
    expect(shared).toContain('<span>Handoff</span>');
    expect(shared).toContain('2030-01-07 08:30:05 UTC');
    expect(shared).toContain('<bdi>Api</bdi>');
    expect(html(Activity, { actions: [handoff], events: [], about: 'Api' })).not.toContain('<bdi>');
  });

  it('folds saved output away', () => {
    const text = 'one\ntwo';
    const page = html(Activity, { actions: [], events: [{ id: '2', at, type: 'last_output', text }], about: null });
    expect(page).toContain('<span>Last output saved</span>');
    expect(page).toContain(`<pre>${text}</pre></details>`);
  });
});

describe('an agent', () => {
  const agent = {
    condition: 'done',
    reason: 'It stopped',
    analysis: { reason: 'It stopped', evidence: [], confidence: 60 },
    decision: {},
    situation: { ...EMPTY_SITUATION, lastMessage: 'That leaves the cache.' },
  };

  it('shows an unconfirmed ending as such, with its last words', () => {
    const unsure = { agent: { ...agent, unconfirmed: true } };
    expect(html(AgentBadge, unsure)).toContain('Unconfirmed ending');
    expect(html(Diagnosis, unsure)).toContain('That leaves the cache.');
    expect(html(AgentBadge, { agent })).toContain('Done');
  });

  it('that quit with no work left is not red', () => {
    expect(html(AgentBadge, { agent: { condition: 'exited', stopped: true } })).toContain('tone-idle');
    expect(html(AgentBadge, { agent: { condition: 'exited' } })).toContain('tone-stuck');
  });

  it.each([
    [4.2, '$4.20 API-equivalent · 1.2K tokens in, 300 out, 2M cached'],
    [null, 'Price not known'],
  ])('shows a cost of %s', (costUsd, text) => {
    const usage = { inputTokens: 1200, outputTokens: 300, cacheWriteTokens: 0, cacheReadTokens: 2e6, costUsd };
    expect(html(Diagnosis, { agent: { ...agent, usage } })).toContain(text);
  });
});

it('the report shows the time that each agent lost idle or at a limit', () => {
  const report = aReport([{ name: 'Api', idleMs: 8 * 3_600_000, blockedMs: 3_600_000 }]);
  const page = html(ReportPage, { report, range: '24h', names: new Map() });
  expect(page).toContain('<span>8h idle</span><span>1h at a limit</span>');
});
