import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { buttonsOf, expectValidSlackMessage, wordsOf } from '../support/alerts.ts';
import { startAskingHost } from '../support/asking-host.ts';
import { startServer } from '../support/loopback.ts';
import { startSlackWithSocket } from '../support/slack-socket.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

/** Puts a program that notes its arguments in place of the desktop's, and gives what it has noted. */
function recordDesktop(onTestFinished) {
  const dir = mkdtempSync(join(tmpdir(), 'desktop-'));
  for (const name of ['notify-send', 'osascript']) {
    writeFileSync(join(dir, name), `#!/bin/sh\necho "$@" >> "${dir}/shown"\n`, { mode: 0o755 });
  }
  vi.stubEnv('PATH', dir + delimiter + process.env.PATH);
  vi.stubEnv('DISPLAY', ':99');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(dir, { recursive: true });
  });
  return () => readFileSync(join(dir, 'shown'), 'utf8');
}

it('reaches a person with no public address, on the desktop and through Socket Mode', async ({ onTestFinished }) => {
  const desktop = recordDesktop(onTestFinished);
  const [host, slack, responses] = await Promise.all([startAskingHost(), startSlackWithSocket(), startServer()]);
  onTestFinished(() => Promise.all([host, slack, responses].map((server) => server.close())));
  const config = { ...host.config, alerting: [slack.settings, { channel: 'desktop' }], slackUsers: ['U1'] };
  const tracker = await startTestTracker(config, { SLACK_APP_TOKEN: 'xapp-1' });
  onTestFinished(tracker.stop);
  const posted = (words) =>
    until(() => slack.calls.find((call) => call.blocks && wordsOf(call).includes(words)), words);
  async function press(card, label, values = {}) {
    const count = responses.requests.length;
    await slack.deliver('interactive', {
      type: 'block_actions',
      user: { id: 'U1', username: 'ann' },
      actions: buttonsOf(card).filter(({ text }) => text.text === label),
      state: { values },
      response_url: `${responses.url}/${count}`,
    });
    return JSON.parse((await until(() => responses.requests[count], 'a response')).body).text;
  }

  const command = { command: '/tracker', text: 'help', user_id: 'U2' };
  expect(wordsOf(await slack.deliver('slash_commands', command))).toContain('/tracker say');

  host.ask('p1', 'rm -rf build');
  const first = await posted('rm -rf build');
  expectValidSlackMessage(first);
  await until(() => desktop().includes('rm -rf build'), 'a desktop notification');
  expect(await press(first, 'Refuse', { text: { value: { value: 'Keep it' } } })).toBe('Answered Release on main.');
  const closed = await posted('Answered by ann (slack:U1). Refused: Keep it');
  expect([closed.method, buttonsOf(closed)]).toEqual(['chat.update', []]);

  host.ask('p2', 'git push --force');
  expect((await posted('git push --force')).method).toBe('chat.postMessage');
  expect(await press(first, 'Allow once')).toContain('no longer open');
  expect(host.answers).toMatchObject([{ pending: 'p1', choice: 'deny', text: 'Keep it' }]);
  expect(desktop()).not.toContain('Keep it');
});
