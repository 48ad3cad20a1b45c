import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratchFolder, startProgram } from '../support/program.ts';
import { startTestTracker } from '../support/tracker.ts';
import { environmentFor, prepareCli } from './support/clis.ts';
import { startModel } from './support/model.ts';

it('lets real Claude Code read the team and message a teammate', async () => {
  const tracker = await startTestTracker({ relayServers: [{ id: 'main', type: 'push' }] });
  onTestFinished(() => tracker.stop());
  const beat = async () => {
    const body = JSON.stringify({ agent: 'Billing', status: 'active', currentTask: 'Round the totals' });
    return (await tracker.api('/api/relays/main/heartbeat', { method: 'POST', body })).text();
  };
  await beat();
  const moves = [
    { name: 'mcp__tracker__team_status', input: {} },
    { name: 'mcp__tracker__message_teammate', input: { agent: 'Billing', from: 'Lead', text: 'Take the tax next.' } },
  ];
  const model = await startModel(({ results }) =>
    moves[results.length] ? { tool: moves[results.length] } : { say: 'Done.' },
  );
  onTestFinished(() => model.close());
  const home = scratchFolder();
  const { cli } = await prepareCli('claude', home, model.url, false);
  const claude = (...args) =>
    startProgram([cli, ...args], join(home, 'shop'), { ...environmentFor(model.url), HOME: home }).finished;

  const header = `Authorization: Bearer ${tracker.token}`;
  await claude('mcp', 'add', '--transport', 'http', 'tracker', `${tracker.url}/mcp`, '--header', header);
  expect(await claude('-p', 'See to the team', '--allowedTools', 'mcp__tracker')).toMatchObject({ code: 0 });

  const [status, sent] = model.conversations.at(-1).results;
  expect(status).toMatch(/Billing.*working.*Round the totals/);
  expect(sent).toContain('queued');
  expect(await beat()).toContain('not from a person: Take the tax next.');
});
