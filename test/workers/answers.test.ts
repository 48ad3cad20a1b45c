import { abortAllDurableObjects, createExecutionContext } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import { app } from '../../src/http/app.ts';
import { startMonitor } from '../support/monitor.ts';

const asks = (command) => ({ hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command } });
const call = (command) => ({ tool_name: 'Bash', tool_input: { command }, tool_use_id: command });
const ran = (command) => ({
  hook_event_name: 'PostToolBatch',
  tool_calls: [{ ...call(command), tool_response: command }],
});

async function withHooks(settings = {}) {
  const monitor = await startMonitor((id) => ({ relayServers: [{ id, type: 'push' }], ...settings }));
  await monitor.cron();
  await monitor.pass(SECOND);
  const post = (path, body, headers = {}) => {
    const init = {
      method: 'POST',
      headers: { Authorization: `Bearer ${env.TRACKER_TOKEN}`, ...headers },
      body: JSON.stringify(body),
    };
    return app.request(`/api/relays/${monitor.id}/${path}`, init, env, createExecutionContext());
  };
  const hook = (payload, headers = {}, agent = 'Dev') =>
    post(`hooks/claude?agent=${agent}`, { session_id: agent, ...payload }, headers);
  let holds = 0;
  return Object.assign(monitor, {
    hook,
    /** A hook that waits, as the script makes it. */
    async hold(payload, wait = 'answer', id = String(++holds)) {
      const reader = (await hook(payload, { 'X-Hook-Wait': wait, 'X-Hook-Id': id })).body.getReader();
      const hangUp = () => reader.cancel();
      onTestFinished(hangUp);
      async function read(text = '') {
        const { value, done } = await reader.read();
        return done ? text.trim() : read(text + new TextDecoder().decode(value));
      }
      return { id, reply: read(), hangUp, closed: () => hook(payload, { 'X-Hook-Wait': 'closed', 'X-Hook-Id': id }) };
    },
    pending: async () => (await monitor.status()).agents[0]?.pending,
    answer: ({ id }, body) => post('agents/Dev/answer', { pending: id, ...body }, { 'X-Actor': 'Ada' }),
  });
}

describe('a held hook', () => {
  it('waits through an eviction, takes one answer, and leaves a record of who gave it', async () => {
    const monitor = await withHooks({ mode: 'observe' });
    const { reply } = await monitor.hold(asks('make clean'));
    await monitor.pass(5 * SECOND);
    // An object with a request, a timer or a socket that cannot hibernate is never evicted.
    await monitor.evict();
    const pending = await monitor.pending();
    expect(pending).toMatchObject({ kind: 'permission', text: 'Bash: make clean', answerable: true });
    expect((await monitor.answer(pending, { choice: 'always' })).status).toBe(400);
    expect((await monitor.answer(pending, { choice: 'allow' })).status).toBe(200);
    expect(JSON.parse(await reply).hookSpecificOutput.decision).toEqual({ behavior: 'allow' });
    expect((await monitor.answer(pending, { choice: 'deny' })).status).toBe(409);
    await monitor.evict();
    expect((await monitor.status()).agents).toMatchObject([{ condition: 'working', pending: undefined }]);
    expect((await monitor.api(`GET /api/actions?relay=${monitor.id}`)).actions).toMatchObject([
      { type: 'answer', by: 'Ada (api)', text: 'Allowed once', reason: 'Bash: make clean', outcome: 'sent' },
    ]);
  });

  it.each([
    ['the terminal allows it', (_, held) => held.closed()],
    ['its call has run', (monitor) => monitor.hook(ran('make'))],
    ['a person refuses it', (monitor) => monitor.hook({ hook_event_name: 'Interrupt', reason: 'permission_denied' })],
  ])('is let go when %s', async (_, end) => {
    const monitor = await withHooks();
    const held = await monitor.hold(asks('make'));
    const pending = await monitor.pending();
    await monitor.pass(70 * SECOND);
    expect(monitor.sentTo('alerts')).toHaveLength(1);
    await end(monitor, held);
    expect(await held.reply).toBe('{}');
    expect((await monitor.answer(pending, { choice: 'allow' })).status).toBe(409);
    await monitor.pass(5 * MINUTE);
    expect(await monitor.pending()).toBeUndefined();
  });

  it('leaves its dialog to the terminal when it goes, and gets the same id when it comes back', async () => {
    const monitor = await withHooks();
    const held = await monitor.hold(asks('make'));
    const pending = await monitor.pending();
    await held.hangUp();
    await expect.poll(monitor.pending, { timeout: MINUTE }).toEqual({ ...pending, answerable: false });
    expect((await monitor.answer(pending, { choice: 'allow' })).status).toBe(409);
    const again = await monitor.hold(asks('make'), 'answer', held.id);
    expect((await monitor.answer(pending, { choice: 'allow' })).status).toBe(200);
    expect(await again.reply).toContain('allow');
  });

  it('is not held unless it was installed to be', async () => {
    const monitor = await withHooks();
    expect(await (await monitor.hold(asks('make'), 'dialog')).reply).toBe('{}');
    expect((await monitor.answer(await monitor.pending(), { choice: 'allow' })).status).toBe(409);
  });
});

it('lets no answer reach a dialog that its author did not see, whatever races it', async () => {
  const monitor = await withHooks();
  const step = fc.oneof(
    fc.constantFrom('open', 'open', 'view', 'view', 'view', 'terminal', 'ran', 'hang up', 'evict', 'crash'),
    fc.record({ answer: fc.nat(1), against: fc.constantFrom('nothing', 'another answer', 'open', 'terminal') }),
  );
  const hooks = [];
  const views = [];
  const statuses = [];
  const answer = async (view) => {
    const { status } = await monitor.answer(view, { choice: 'deny', text: `saw ${view.text}` });
    statuses.push({ id: view.id, status });
  };
  const moves = {
    async open() {
      const command = `step ${hooks.length}`;
      hooks.push({ command, ...(await monitor.hold(asks(command))) });
    },
    view: async () => views.push(...[(await monitor.pending()) ?? []].flat()),
    terminal: () => hooks.at(-1)?.closed(),
    ran: () => monitor.hook(ran(`step ${hooks.length}`)),
    'hang up': () => hooks.at(-1)?.hangUp(),
    evict: () =>
      monitor
        .status()
        .then(() => monitor.settle())
        .then(monitor.evict),
    crash: () => monitor.settle().then(abortAllDurableObjects),
  };
  for (const each of fc.sample(step, { seed: 13, numRuns: 250 })) {
    const view = views.at(-1 - each.answer);
    if (typeof each === 'string') await moves[each]();
    else if (view)
      await Promise.all([answer(view), each.against === 'another answer' ? answer(view) : moves[each.against]?.()]);
  }
  await moves.ran();

  const sent = statuses.filter(({ status }) => status === 200).map(({ id }) => id);
  expect(new Set(sent).size).toBe(sent.length);
  expect(new Set(statuses.map(({ status }) => status))).toEqual(new Set([200, 409]));
  let reached = 0;
  for (const { command, reply } of hooks) {
    const text = await reply;
    if (!text.includes('behavior')) continue;
    expect(JSON.parse(text).hookSpecificOutput.decision.message).toBe(`saw Bash: ${command}`);
    reached++;
  }
  expect(reached).toBeGreaterThan(5);
  expect(reached).toBeLessThanOrEqual(sent.length);
});

it("wakes an idle agent with a reminder, once, but not with a person's words", async () => {
  const monitor = await withHooks();
  const stop = { hook_event_name: 'Stop', last_assistant_message: 'DONE: the totals are rounded.' };
  await monitor.hook(stop);
  const [older, newer] = [await monitor.hold(stop, 'reminder'), await monitor.hold(stop, 'reminder')];
  expect(await older.reply).toBe('{}');
  await monitor.evict();
  await monitor.api(`POST /api/relays/${monitor.id}/agents/Dev/remind`, { text: 'Check the tax too' });
  expect(await newer.reply).toMatch(/^reminder: \[Progress Tracker\].*Check the tax too/);

  await monitor.hold(stop, 'reminder');
  await expect(monitor.api(`POST /api/relays/${monitor.id}/agents/Dev/message`, { text: 'Yes' })).rejects.toThrow(
    '409',
  );
});

it('takes in each logged push once, though it writes over the rows of the last round', async () => {
  const monitor = await withHooks();
  const steps = async () =>
    (await monitor.api(`GET /api/relays/${monitor.id}/agents/Dev`)).situation.steps.map(({ action }) => action);
  for (const command of ['a', 'b', 'c']) await monitor.hook(ran(command));
  await monitor.pass(31 * SECOND);
  await monitor.hook(ran('d'));
  await monitor.evict();
  await monitor.hook(ran('e'));
  await monitor.evict();
  expect(await steps()).toEqual(['a', 'b', 'c', 'd', 'e']);
});
