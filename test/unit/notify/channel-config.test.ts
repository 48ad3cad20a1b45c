import { expect, it } from 'vitest';
import { parseConfig } from '../../../src/config/parse.ts';
import { createNotifiers } from '../../../src/notify/index.ts';
import { anAlert } from '../../support/alerts.ts';

const parse = (alerting) => parseConfig(JSON.stringify({ alerting }), {});
const webhookUrl = 'https://example.com/hook';

it.each([
  [{ webhookUrl }, 'webhook'],
  [{ webhookUrl: 'https://hooks.slack.com/services/T/B/x' }, 'slack'],
  [{ webhookUrl: 'https://hooks.slack.com.example.com/services/x' }, 'webhook'],
  [{ slackToken: 'xoxb-1\n', slackChannel: '#ops' }, 'slack'],
  [{ emailFrom: 'a@example.com', emailTo: 'b@example.com' }, 'email'],
  [{ pagerdutyRoutingKey: 'key' }, 'pagerduty'],
  [{ ntfyTopic: 'agents' }, 'ntfy'],
  [{ channel: 'desktop' }, 'desktop'],
  [{ channel: 'webhook', webhookUrl, slackChannel: '#ops' }, 'webhook'],
])('takes %j as %s', (alerting, channel) => {
  expect(parse(alerting).alerting).toMatchObject([{ channel }]);
});

it.each([
  [{ enabled: true }, /channel.*"enabled": false/],
  [{ channel: 'webhook' }, /webhookUrl.*needs a URL/],
  [{ slackToken: 'xoxb-1' }, /slackChannel.*a place to post/],
  [{ slackChannel: '#ops' }, /slackToken.*bot token/],
  [{ emailTo: 'b@example.com' }, /emailFrom/],
  [{ emailFrom: 'a@example.com', emailTo: 'b@example.com\nBcc: c@example.com' }, /emailTo.*one address/],
  [{ ntfyTopic: 'https://ntfy.sh/agents' }, /ntfyTopic.*a topic's name/],
  [{ ntfyTopic: 'a', ntfyReplyTopic: 'b' }, /ntfyToken.*private topic/],
  [{ ntfyTopic: 'a', ntfyReplyTopic: 'a', ntfyToken: 't' }, /ntfyReplyTopic.*second topic/],
  [{ channel: 'pagerduty' }, /pagerdutyRoutingKey/],
  [{ webhookUrl, pagerdutyRoutingKey: 'key' }, /both webhook and pagerduty/],
  [{ webhookUrl: 'https://ann:hunter2@example.com' }, /webhookUrl.*no password/],
  [{ webhookUrl, headers: { A: 'b\r\nC: d' } }, /headers.*one line/],
  [{ webhookURL: webhookUrl }, /webhookUrl/],
])('refuses %j', (alerting, message) => {
  expect(() => parse(alerting)).toThrow(message);
});

it('names channels apart, and chooses them by relay and severity', () => {
  const notifiers = createNotifiers(
    parse([
      { enabled: false },
      { webhookUrl },
      { webhookUrl, relays: ['lab'] },
      { pagerdutyRoutingKey: 'key' },
      { webhookUrl, name: 'night', minSeverity: 'critical' },
    ]),
    {},
  );
  const chosen = (incident) => notifiers.filter((each) => each.wants(anAlert({}, incident))).map(({ name }) => name);
  expect(chosen({ severity: 'info' })).toEqual(['webhook']);
  expect(chosen({ severity: 'warning' })).toEqual(['webhook', 'pagerduty']);
  expect(chosen({ severity: 'critical', relay: 'lab' })).toEqual(['webhook', 'webhook-2', 'pagerduty', 'night']);
});
