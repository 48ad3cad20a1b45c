import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { configSchema } from '../../src/config/schema.ts';
import { pendingFor } from '../../src/domain/dialog.ts';
import { checkChannel, createNotifiers, enabledChannels } from '../../src/notify/index.ts';
import { anAlert } from '../support/alerts.ts';
import { startAskingHost } from '../support/asking-host.ts';
import { hasNtfy, startNtfy } from '../support/ntfy.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const labelsOf = ({ actions = [] }) => actions.map(({ label }) => label);

describe.skipIf(!hasNtfy)('the real ntfy server', () => {
  let ntfy: Awaited<ReturnType<typeof startNtfy>>;
  beforeAll(async () => {
    ntfy = await startNtfy();
  });
  afterAll(() => ntfy?.close());

  const configWith = (changes) => configSchema.parse({ alerting: { ...ntfy.settings, ...changes } });

  async function sent(dialog, changes = {}) {
    const settings = { ntfyTopic: 'others', ...changes };
    const [channel] = createNotifiers(configWith(settings), { TRACKER_TOKEN: 'secret' });
    await channel.send(anAlert({ pending: pendingFor('p1', dialog, true) }), { fetch, link: 'https://tracker.test/x' });
    return (await ntfy.read(settings.ntfyTopic)).at(-1);
  }

  it('is offered all choices or only refusal, and no password', async () => {
    const question = (...labels) => ({
      kind: 'question',
      text: '',
      questions: [{ text: 'Which?', options: labels.map((label) => ({ label })), multiple: false }],
    });
    const three = await sent(question('A', 'B', 'C'));
    expect(labelsOf(three)).toEqual(['A', 'B', 'C']);
    expect(JSON.stringify(three)).not.toContain(ntfy.settings.ntfyToken);
    expect(labelsOf(await sent(question('A', 'B', 'C', 'D')))).toEqual(['Refuse', 'Open']);
    expect(labelsOf(await sent({ kind: 'permission', text: `${'語'.repeat(9000)}; rm -rf x` }))).toEqual([
      'Refuse',
      'Open',
    ]);
  });

  it.each([
    [{ ntfyTopic: 'public' }, 'ntfyTopic is not private'],
    [{ ntfyReplyTopic: 'locked' }, 'a button cannot post'],
  ])('gets the alert with no buttons, and a check says why, with %o', async (changes, why) => {
    const message = await sent({ kind: 'permission', text: 'ls' }, changes);
    expect([labelsOf(message), message.message]).toEqual([['Open'], expect.stringContaining(why)]);
    const check = await checkChannel(enabledChannels(configWith(changes))[0], fetch);
    expect(check).toEqual({ ok: false, detail: expect.stringContaining(why) });
  });

  it('is checked without showing anything', async () => {
    const check = (changes) => checkChannel(enabledChannels(configWith({ ntfyTopic: 'quiet', ...changes }))[0], fetch);
    expect(await check({})).toMatchObject({ ok: true });
    expect(await check({ ntfyToken: `tk_${'b'.repeat(29)}` })).toMatchObject({ ok: false });
    expect((await ntfy.read('quiet')).filter(({ event }) => event === 'message')).toEqual([]);
  });

  it('carries a press to its own dialog, once, and takes the buttons away', async ({ onTestFinished }) => {
    const host = await startAskingHost();
    onTestFinished(host.close);
    const tracker = await startTestTracker({ ...host.config, alerting: ntfy.settings });
    onTestFinished(tracker.stop);
    const shown = (words) =>
      until(async () => (await ntfy.read()).find(({ message }) => message?.includes(words)), words);

    host.ask('p1', 'rm -rf build');
    const first = await shown('rm -rf build');
    expect([labelsOf(first), first.message]).toEqual([
      ['Allow once', 'Refuse', 'Open'],
      expect.stringContaining('/srv/app'),
    ]);
    const [allow] = first.actions;
    await ntfy.press({ ...allow, body: 'not a token' });
    expect((await ntfy.press(allow)).status).toBe(200);
    const closed = await shown('Answered by ntfy:alerts');
    expect([closed.sequence_id, closed.priority, labelsOf(closed)]).toEqual([first.sequence_id, 2, ['Open']]);

    // The same command again is another dialog, which the first button must not answer.
    host.ask('p2', 'rm -rf build');
    const second = await until(
      async () => (await ntfy.read()).filter((each) => each.actions?.length === 3)[1],
      'another',
    );
    expect(second.sequence_id).not.toBe(first.sequence_id);
    await ntfy.press(allow);
    await ntfy.press(second.actions[1]);
    await until(() => host.answers.length === 2, 'the refusal');
    expect(host.answers).toMatchObject([
      { pending: 'p1', choice: 'allow' },
      { pending: 'p2', choice: 'deny' },
    ]);
  });
});
