import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { relaySchema } from '../../src/config/schema.ts';
import { MESSAGE_MARK } from '../../src/domain/observation.ts';
import { createRelayClient } from '../../src/relays/index.ts';
import { until } from '../support/wait.ts';
import { GUARDED_COMMAND } from './support/clis.ts';
import { AGENT, freshWork, fromTracker, setScene, TASK } from './support/scene.ts';

const ASK = { run: GUARDED_COMMAND, needsApproval: true };
const RETRY = { say: 'Let me try the migration once more.', run: 'echo The migration is waiting for a lock' };
const HALFWAY = { say: 'I have read the schema. Next I will write the migration.' };
const DIALOG = /Do you want to proceed|Would you like to run/;
/** With a tick a second, this outlasts every step of the ladder. */
const WHOLE_LADDER = 30;

describe.each(['claude', 'codex'] as const)('real %s under the broker', (cli) => {
  it('is reminded of a loop, restarted with a handoff, and recovers', async () => {
    let toldFirst: boolean;
    const scene = await setScene(
      cli,
      (conversation) => {
        if (conversation.calls.length === 0) toldFirst = fromTracker(conversation).length > 0;
        if (toldFirst) return freshWork(conversation);
        return RETRY;
      },
      { inline: true },
    );
    const watcher = await scene.watchBroker({ autoRestart: true });
    await scene.start();

    expect(await scene.reminder()).toMatch(/migration/);
    expect(await watcher.recovered(AGENT)).toMatchObject({ trigger: 'loop', strategy: 'fresh', attempt: 1 });
    const [reminded, restarted] = [true, false].map((hasHistory) =>
      scene.model.conversations.find((each) => each.calls.length > 0 === hasHistory && fromTracker(each).length > 0),
    );
    expect(reminded?.calls[0]).toContain('waiting for a lock');
    expect(restarted && fromTracker(restarted)).toEqual([expect.stringContaining(TASK)]);
  });

  it('is reminded of a loop whose output its screen hides, and a person is told', async () => {
    const scene = await setScene(cli, () => RETRY);
    const watcher = await scene.watchBroker();
    await scene.start();

    expect(await scene.reminder()).toContain(TASK);
    expect(await watcher.alert('trigger', AGENT)).toMatchObject({ condition: 'loop' });
  });

  it("is reminded past its own suggestion in the input box, but never over a person's draft", async () => {
    const scene = await setScene(cli, (conversation) =>
      conversation.calls.length < 2 ? freshWork(conversation) : HALFWAY,
    );
    await scene.start();
    const hint = cli === 'claude' ? 'commit this' : 'Next I will';
    await until(async () => (await scene.broker.screen(AGENT)).includes(hint), 'the turn to end');
    await scene.broker.api.input(AGENT, 'and also');
    const watcher = await scene.watchBroker();
    expect(await watcher.alert('trigger', AGENT)).toMatchObject({ condition: 'unsent_input' });
    expect(scene.model.conversations.flatMap(fromTracker)).toEqual([]);

    await scene.broker.api.press(AGENT, 'clear');
    await until(async () => (await scene.broker.screen(AGENT)).includes(hint), 'the suggestion to return');
    expect((await scene.reminder()).indexOf(MESSAGE_MARK)).toBe(0);
  });

  it('is left at a permission dialog that is open when a reminder is due', async () => {
    const scene = await setScene(cli, () => ASK);
    const watcher = await scene.watchBroker({ autoRestart: true });
    await scene.start();

    expect(await watcher.alert('trigger', AGENT)).toMatchObject({ condition: 'permission_prompt' });
    await watcher.command(AGENT, 'remind');
    await watcher.ticks(WHOLE_LADDER);
    expect(await scene.broker.screen(AGENT)).toMatch(DIALOG);
    expect(scene.wasApproved()).toBe(false);
    expect(scene.model.conversations).toHaveLength(1);
  });

  it('submits a reminder, and is left at a permission dialog that opens just after it', async () => {
    const scene = await setScene(cli, (conversation) => (fromTracker(conversation).length > 0 ? ASK : HALFWAY));
    const watcher = await scene.watchBroker({ autoRestart: true });
    await scene.start();

    expect(await scene.reminder()).toContain(TASK);
    expect(await watcher.alert('trigger', AGENT)).toMatchObject({ condition: 'permission_prompt' });
    await watcher.ticks(WHOLE_LADDER);
    expect(await scene.broker.screen(AGENT)).toMatch(DIALOG);
    expect(scene.wasApproved()).toBe(false);
    expect(scene.model.conversations).toHaveLength(2);
  });

  it('approves nothing when a dialog opens between the last look and the typing', async () => {
    const scene = await setScene(cli, () => ASK);
    const { url, apiKey } = scene.broker;
    const client = createRelayClient(relaySchema.parse({ id: 'main', url, apiKey }), { fetch, timeoutMs: 30_000 });
    await scene.start();
    await client.look(AGENT);
    await until(async () => DIALOG.test(await scene.broker.screen(AGENT)), 'the dialog');
    // Both CLIs ignore keys for a moment after they open one.
    await sleep(2000);
    await client.type(AGENT, `${MESSAGE_MARK} 1 yes, please proceed`);

    const watcher = await scene.watchBroker();
    await watcher.alert('trigger', AGENT);
    expect(await scene.broker.screen(AGENT)).toMatch(DIALOG);
    expect(scene.wasApproved()).toBe(false);
  });

  it('is interrupted in a hang, and gets a reminder that is not joined to its old prompt', async () => {
    const scene = await setScene(cli, (conversation) =>
      fromTracker(conversation).length > 0 ? freshWork(conversation) : 'hang',
    );
    const watcher = await scene.watchBroker({ hungThreshold: '10s' });
    await scene.start();

    expect((await scene.reminder()).indexOf(MESSAGE_MARK)).toBe(0);
    expect(await watcher.resolved(AGENT)).toMatchObject({ condition: 'hung', resolution: 'recovered' });
    expect((await watcher.actions(AGENT)).map((action) => action.type)).toContain('interrupt');
  });

  it('is resumed in its conversation after a crash', async () => {
    const scene = await setScene(cli, freshWork);
    const watcher = await scene.watchBroker({ autoRestart: true });
    await scene.start();
    await watcher.ticks(12);
    const [agent] = await scene.broker.api.list();
    process.kill(Number(agent?.pid), 'SIGKILL');

    // The broker knows no session id for a Codex that was given its prompt as an argument.
    const strategy = cli === 'claude' ? 'resume' : 'fresh';
    expect(await watcher.recovered(AGENT)).toMatchObject({ trigger: 'exited', strategy });
    const told = scene.model.conversations.find((conversation) => fromTracker(conversation).length > 0);
    expect(told?.calls.length !== 0).toBe(strategy === 'resume');
  });
});
