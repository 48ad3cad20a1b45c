import { expect, it } from 'vitest';
import { alertText } from '../../../src/notify/plain-text.ts';
import { anAlert } from '../../support/alerts.ts';

const place = { cwd: '/srv/app', branch: 'login', terminal: 'tmux work:1.0' };

it('leads with the whole of what is asked, and says it once', () => {
  const command = `npm run build ${'--flag '.repeat(60)}&& rm -rf dist`;
  const reason = 'It asks to run npm run build --flag…';
  const pending = { id: 'p1', kind: 'permission', text: command, choices: [], answerable: true };
  const title = 'Frontend is waiting for permission';
  const alert = anAlert(
    { title, news: `${reason}.`, place, pending, logLines: [command], nextSteps: [] },
    { reason, evidence: [command] },
  );
  expect(alertText(alert, 'https://tracker.test/x').split('\n')).toEqual([
    `${title} (Build box)`,
    `  | ${command}`,
    '',
    'Where: /srv/app · login · tmux work:1.0',
    'Task: Build the login form',
    'https://tracker.test/x',
  ]);
});

it('shows a line once, though the reason, the evidence, the last message and the screen all hold it', () => {
  const error = 'Error: connect ECONNREFUSED';
  const alert = anAlert(
    { news: `It keeps meeting "${error}".`, lastMessage: error, logLines: ['2 failed', `⎿  ${error}`] },
    { reason: `It keeps meeting "${error}"`, evidence: [error, error] },
  );
  const text = alertText(alert, undefined);
  expect(text.match(/ECONNREFUSED/g)).toHaveLength(1);
  expect(text).toContain('2 failed');
});
