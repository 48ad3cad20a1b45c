import { expect, it, onTestFinished } from 'vitest';
import { startServer } from '../support/loopback.ts';
import { MODEL_REPLIES, VERDICT } from '../support/model-replies.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

/** A tracker that watches one agent go round in circles, with a model that answers as `handler` does. */
async function watchLoop(provider, handler) {
  const model = await startServer(handler);
  onTestFinished(model.close);
  const tracker = await startTestTracker({
    relayServers: [{ id: 'main', type: 'push' }],
    pollInterval: '1s',
    llm: { provider, apiKey: 'made-up-key', baseUrl: model.url, timeout: '50s' },
  });
  onTestFinished(tracker.stop);
  let calls = 0;
  const hook = async (payload) => {
    const body = JSON.stringify({ session_id: 's1', ...payload });
    return (await tracker.api('/api/relays/main/hooks/claude?agent=Ann', { method: 'POST', body })).text();
  };
  await hook({ hook_event_name: 'UserPromptSubmit', prompt: 'Find out which timeout the service uses.' });
  const reminder = await until(async () => {
    const reply = await hook({
      hook_event_name: 'PostToolUse',
      tool_use_id: `call-${calls++}`,
      tool_name: 'Bash',
      tool_input: { command: 'cat .env' },
      tool_response: { stdout: 'DB_PASSWORD=swordfish' },
    });
    return reply.includes('[Progress Tracker]') && reply;
  }, 'a reminder');
  return { reminder, requests: model.requests, call: tracker.logs.find(({ event }) => event === 'model') };
}

it.each(['claude', 'codex', 'gemini'])('has %s reword a reminder, from the bundled Worker', async (provider) => {
  const { reminder, requests, call } = await watchLoop(provider, () =>
    MODEL_REPLIES[provider](JSON.stringify(VERDICT)),
  );
  expect(reminder).toContain(VERDICT.reminder);
  expect(call).toMatchObject({ outcome: 'ok', inputTokens: 3000, outputTokens: 300 });
  expect(requests).toHaveLength(1);
  expect(requests[0].body).toContain('cat .env');
  expect(requests[0].body).not.toContain('swordfish');
});

it('sends the template when the model is overloaded, and says so', async () => {
  const { reminder, call } = await watchLoop('claude', () => new Response('', { status: 529 }));
  expect(reminder).toContain('cat .env');
  expect(call).toMatchObject({ outcome: 'overloaded', detail: 'HTTP 529' });
});
