import { startServer } from '../../support/loopback.ts';
import { MODEL_REPLIES, VERDICT } from '../../support/model-replies.ts';
import { GARBAGE, type Storm } from './storm.ts';

const INCIDENT_ID = /\w+~[\da-z]+-[\da-z]{4}/;

/** The webhook, Slack, the model, and the server that tells worker.ts how its database is to behave. */
export async function startServices(storm: Storm, onAlert: (agents: string[]) => void) {
  const alerts = [];
  /** The incident of each message that Slack has taken, a message's `ts` being its place in this list. */
  const slackPosts: string[] = [];

  const webhook = await storm.serve(
    'webhook',
    'webhook',
    () => 0.2,
    ({ body }) => {
      alerts.push(JSON.parse(body));
      onAlert(alerts.at(-1).agents);
      storm.onMoment('at an alert');
    },
  );

  const slack = await storm.serve(
    'Slack',
    'Slack',
    () => 0.12,
    ({ path, body }) => {
      const { ts, thread_ts: thread, blocks } = Object.fromEntries(new URLSearchParams(body));
      if (path.endsWith('chat.update')) return { ok: true, channel: 'C1', ts };
      slackPosts.push(thread ? slackPosts[Number(thread)] : INCIDENT_ID.exec(blocks)?.[0]);
      return { ok: true, channel: 'C1', ts: String(slackPosts.length - 1) };
    },
  );

  // Too unsure to overrule the rules, so what the tracker should do does not depend on whether it answers.
  const verdict = JSON.stringify({ ...VERDICT, confidence: 40, reminder: '' });
  const model = await storm.serve(
    'model',
    'model',
    () => 0.6,
    () => MODEL_REPLIES.claude(verdict),
  );

  const nextFault = storm.weather('D1', 'D1');
  const database = await startServer(() => {
    const { kind, carriedOut, dice } = nextFault(0.1) ?? {};
    return { kind, carriedOut, garbage: dice?.pick(GARBAGE) };
  });

  const config = {
    alerting: [
      { name: 'webhook', channel: 'webhook', webhookUrl: webhook.url },
      { name: 'slack', slackToken: 'xoxb-test', slackChannel: '#agents', slackApiUrl: `${slack.url}/api` },
    ],
    llm: { apiKey: 'test-key', baseUrl: model.url, timeout: '2s', dailyBudget: 100_000 },
  };
  return { alerts, slackPosts, config, databaseUrl: database.url, servers: [webhook, slack, model, database] };
}
