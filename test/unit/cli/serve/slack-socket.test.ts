import { expect, it, onTestFinished } from 'vitest';
import { joinSlack, withSigningSecret } from '../../../../cli/serve/slack-socket.ts';
import { startServer } from '../../../support/loopback.ts';
import { startSlackWithSocket } from '../../../support/slack-socket.ts';
import { until } from '../../../support/wait.ts';

async function join(refuse) {
  const [slack, tracker] = await Promise.all([startSlackWithSocket(refuse), startServer(() => ({ text: 'Fine' }))]);
  onTestFinished(() => Promise.all([slack.close(), tracker.close()]));
  const logs = [];
  const options = {
    configText: JSON.stringify({ alerting: slack.settings }),
    variables: withSigningSecret({ SLACK_APP_TOKEN: 'xapp-1' }),
    onLog: ({ text }) => logs.push(text),
  };
  const leave = await joinSlack(options, tracker.url);
  onTestFinished(leave);
  return { slack, logs, leave };
}

it('says at the start that the token is refused', async () => {
  await expect(join(() => 'invalid_auth')).rejects.toThrow(/SLACK_APP_TOKEN \(invalid_auth\).*connections:write/);
});

it('starts while Slack is down, and comes back after an outage or when Slack asks', async () => {
  let isDown = true;
  const { slack, logs, leave } = await join(() => (isDown ? new Response('', { status: 503 }) : undefined));
  expect(logs).toEqual([expect.stringContaining('Not connected')]);
  isDown = false;
  await until(() => slack.connections() === 1, 'a connection');
  expect(slack.requests[0].headers.authorization).toBe('Bearer xapp-1');

  for (const socket of slack.sockets.clients) socket.send('{"type":"disconnect","reason":"refresh_requested"}');
  await until(() => slack.connections() === 2, 'a second connection');
  for (const socket of slack.sockets.clients) socket.terminate();
  await until(() => slack.connections() === 3, 'a third connection');
  expect(await slack.deliver('slash_commands', { text: 'status', user_id: 'U1' })).toEqual({ text: 'Fine' });

  leave();
  await until(() => slack.sockets.clients.size === 0, 'it to hang up');
}, 60_000);
