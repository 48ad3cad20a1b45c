import { expect, it, vi } from 'vitest';
import { slackRoutes } from '../../../../src/http/slack/index.ts';
import { signedBySlack } from '../../../support/slack.ts';

vi.mock('../../../../src/log.ts');

const brokenDatabase = { prepare: () => ({ bind: () => ({}) }), batch: () => Promise.reject(new Error('D1 is down')) };
const env = {
  DB: brokenDatabase,
  TRACKER_TOKEN: 'token',
  SLACK_SIGNING_SECRET: 'secret',
  TRACKER_CONFIG: JSON.stringify({ slackUsers: ['U1'] }),
};

function send(text, changes = {}, route = 'commands') {
  const variables = { ...env, ...changes };
  const init = signedBySlack(variables.SLACK_SIGNING_SECRET ?? '', { text, user_id: 'U1' });
  return slackRoutes.request(`/slack/${route}`, init, variables);
}

it.each([{ TRACKER_TOKEN: undefined }, { SLACK_SIGNING_SECRET: undefined }, { SLACK_SIGNING_SECRET: '' }])(
  'refuses even a signed request with %o',
  async (changes) => {
    for (const route of ['commands', 'interactions']) expect((await send('help', changes, route)).status).toBe(401);
  },
);

it('only reads while the database cannot tell it a replay', async () => {
  expect(await (await send('help')).text()).toContain('/tracker status');
  expect(await (await send('restart Frontend')).text()).toContain("Nothing was done. The tracker's database");
});

it("answers Slack's unsigned certificate check, and does nothing else for it", async () => {
  const init = { method: 'POST', body: 'ssl_check=1&token=x&text=help&user_id=U1' };
  const response = await slackRoutes.request('/slack/commands', init, env);
  expect([response.status, await response.text()]).toEqual([200, '']);
  expect((await slackRoutes.request('/slack/commands', init, { ...env, TRACKER_TOKEN: undefined })).status).toBe(401);
});
