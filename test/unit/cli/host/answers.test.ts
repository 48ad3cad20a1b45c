import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Dialogs } from '../../../../cli/host/dialogs/dialogs.ts';
import { Inbox } from '../../../../cli/host/dialogs/inbox.ts';
import { ScreenDialogs } from '../../../../cli/host/dialogs/screens.ts';
import { HookGatherer } from '../../../../cli/host/hooks/gatherer.ts';
import { HookQueue } from '../../../../cli/host/hooks/queue.ts';
import { hookRoutes } from '../../../../cli/host/hooks/routes.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { TrackerLine } from '../../../../cli/host/tracker-line.ts';
import { claudeApproval } from '../../../support/dialog-screens.ts';
import { scratchFolder } from '../../../support/program.ts';

const AGENT = { name: 'Dev', cli: 'claude', process: 'running', input: 'terminal', runId: 'run', sessionId: 's1' };
const ORDER = { relay: 'main', pushToken: 'push-token', pollIntervalMs: 30_000, offers: [] };
const BATCH = { hook_event_name: 'PostToolBatch', tool_calls: [{ tool_name: 'Bash', tool_input: { command: 'ls' } }] };
const asks = (command, more = {}) => ({
  hook_event_name: 'PermissionRequest',
  tool_name: 'Bash',
  tool_input: { command },
  ...more,
});
const offer = (id, more = {}) => ({ id, agent: 'Dev', sessionId: 's1', text: `Text ${id}`, from: 'tracker', ...more });

/** The parts of a host that take hooks and answers. A second call with the same files is a restart. */
function hostOn(folder, { journal = new Journal(':memory:'), terminal = {}, allowAnswers = true } = {}) {
  const told = { count: 0 };
  const line = new TrackerLine();
  line.onPoll(ORDER, () => told.count++);
  const inbox = new Inbox(journal);
  const hooks = new HookGatherer(new HookQueue(join(folder, 'hooks.jsonl')), inbox, () => line.tell());
  const screens = new ScreenDialogs({ ...terminal, isHeld: () => hooks.covers('s1') });
  const dialogs = new Dialogs(line, allowAnswers);
  dialogs.add(screens);
  const routes = hookRoutes(hooks, line, { allowAnswers, readOnly: false });
  const pushes = (after = 0) => hooks.queue.read(after, Infinity, 0).pushes;
  return {
    told,
    inbox,
    hooks,
    screens,
    dialogs,
    pushes,
    lastDialog: () => pushes().findLast(({ dialog }) => dialog)?.dialog,
    answer: async (answer) => hooks.answer(answer) ?? dialogs.answer(AGENT, answer),
    post: async (payload, headers = {}, cli = 'claude') =>
      routes.request(`/api/relays/main/hooks/${cli}`, {
        method: 'POST',
        headers: { Authorization: 'Bearer push-token', ...headers },
        body: JSON.stringify({ session_id: 's1', ...payload }),
      }),
  };
}

describe('hooks at a host', () => {
  it('wait for the next poll, go as one, and are kept through a restart until they are confirmed', async () => {
    const folder = scratchFolder();
    const first = hostOn(folder);
    for (const _ of [1, 2, 3]) await first.post(BATCH);
    expect(first.told.count).toBe(0);
    const { hooks } = hostOn(folder);
    const { pushes, seq } = hooks.queue.read(0, Infinity, 0);
    expect(pushes.map(({ events }) => events.length)).toEqual([3]);
    expect(hooks.queue.read(0, Infinity, 0).pushes).toEqual(pushes);
    expect(hooks.queue.read(seq, Infinity, 0).pushes).toEqual([]);
    expect(hostOn(folder).pushes()).toEqual([]);
  });

  it("are passed on when they are another relay's", async () => {
    const host = hostOn(scratchFolder());
    expect((await host.post(BATCH, { Authorization: 'Bearer other' })).status).toBe(421);
    expect(host.pushes()).toEqual([]);
  });

  it.each([
    ['answers are not allowed', false, asks('make'), { 'X-Hook-Wait': 'dialog' }, 'claude'],
    ['the script is an older one', true, asks('make'), {}, 'claude'],
    ["it is a subagent's", true, asks('make', { agent_id: 'a' }), { 'X-Hook-Wait': 'answer' }, 'claude'],
    ['the CLI would hide its dialog', true, asks('make'), { 'X-Hook-Wait': 'answer' }, 'codex'],
  ])('show a dialog at once but are not held when %s', async (_, allowAnswers, payload, headers, cli) => {
    const host = hostOn(scratchFolder(), { allowAnswers });
    expect(await (await host.post(payload, headers, cli)).json()).toEqual({});
    expect(host.told.count).toBe(1);
    expect(host.lastDialog()).toMatchObject({ text: 'Bash: make', answerable: false });
    expect(await host.answer({ pending: host.lastDialog().id, choice: 'allow' })).toMatchObject({
      outcome: 'unreachable',
    });
  });

  it('leave a dialog to the terminal when its hook has gone', async () => {
    const host = hostOn(scratchFolder());
    await (await host.post(asks('make'), { 'X-Hook-Wait': 'dialog' })).body.cancel();
    expect(host.pushes().at(-1)).toMatchObject({ abandons: host.lastDialog().id });
  });
});

describe('a message that waits at a host', () => {
  it('rides on one reply, and is then neither offered nor typed again, even after a restart', async () => {
    const [folder, journal] = [scratchFolder(), new Journal(':memory:')];
    const first = hostOn(folder, { journal });
    await first.inbox.offer([offer('a')], () => AGENT);
    expect(await (await first.post({ ...BATCH, session_id: 'other' })).json()).toEqual({});
    expect(await (await first.post(BATCH)).text()).toContain('Text a');
    const second = hostOn(folder, { journal });
    await second.inbox.offer([offer('a')], () => AGENT);
    expect(await (await second.post(BATCH)).json()).toEqual({});
    expect(await second.inbox.deliver(offer('a'), AGENT, true)).toBe('the reply to its own hook');
  });

  it('is not given to a hook once it is to be typed, or after an Escape', async () => {
    const host = hostOn(scratchFolder());
    expect(await host.inbox.deliver(offer('a'), AGENT, true)).toBeUndefined();
    await host.inbox.offer([offer('a')], () => AGENT);
    expect(await (await host.post(BATCH)).json()).toEqual({});
    await host.inbox.offer([offer('b')], () => AGENT);
    await host.post({ hook_event_name: 'Interrupt', reason: 'stop' });
    expect(await (await host.post(BATCH)).json()).toEqual({});
  });

  it("wakes an idle agent if it is a reminder, but not if it is a person's", async () => {
    const host = hostOn(scratchFolder());
    const wait = () => host.post({ hook_event_name: 'Stop' }, { 'X-Hook-Wait': 'reminder' });
    const [older, newer] = [await wait(), await wait()];
    expect((await older.text()).trim()).toBe('{}');
    expect(await host.inbox.deliver(offer('a', { from: 'person' }), AGENT, true)).toBeUndefined();
    expect(await host.inbox.deliver(offer('b'), AGENT, true)).toBe('a hook that woke it');
    expect((await newer.text()).trim()).toBe('reminder: Text b');
  });
});

it('presses no key while a person is at the terminal, or unless answers are allowed', async () => {
  for (const [allowAnswers, outcome] of [
    [true, 'skipped'],
    [false, 'unreachable'],
  ]) {
    const look = { screen: claudeApproval('make'), personAttached: allowAnswers };
    const pressed = [];
    const terminal = { look: async () => look, press: async (_, key) => pressed.push(key) };
    const host = hostOn(scratchFolder(), { terminal, allowAnswers });
    host.screens.see(AGENT, look);
    expect(await host.answer({ pending: host.dialogs.pendingOf(AGENT).id, choice: 'allow' })).toMatchObject({
      outcome,
    });
    expect(pressed).toEqual([]);
  }
});

it('lets no answer reach a dialog that its author did not see, whatever races it', async () => {
  const folder = scratchFolder();
  const step = fc.oneof(
    fc.record({ open: fc.constantFrom('make', 'rm -rf build'), by: fc.constantFrom('hook', 'screen') }),
    fc.constantFrom('view', 'view', 'terminal', 'crash'),
    fc.record({ answer: fc.nat(3), twice: fc.boolean(), replacedDuringRead: fc.boolean() }),
  );
  const counts = { hook: 0, key: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
      rmSync(join(folder, 'hooks.jsonl'), { force: true });
      /** The agent's dialogs so far. Each keeps the answers that reached it. */
      const opened = [];
      const views = [];
      let [current, author, duringRead] = [];
      const screen = () =>
        current
          ? claudeApproval(current.command, { above: `● ${'Went on. '.repeat(opened.length)}` })
          : { cols: 80, lines: ['❯'] };
      const terminal = {
        async look() {
          await duringRead?.();
          return { screen: screen() };
        },
        async press() {
          expect(current).toBe(author.saw);
          current.answers.push(author);
          current = undefined;
          counts.key++;
        },
      };
      let host = hostOn(folder, { terminal });
      async function open(command, by) {
        const dialog = { command, answers: [] };
        current = dialog;
        opened.push(dialog);
        if (by === 'screen') return;
        const response = await host.post(asks(command), {
          'X-Hook-Wait': 'dialog',
          'X-Hook-Id': String(opened.length),
        });
        dialog.hookPending = host.lastDialog();
        void response
          .text()
          .then((reply) => reply.includes('behavior') && dialog.answers.push(views[/view (\d+)/.exec(reply)[1]]));
      }

      for (const each of steps) {
        if (each === 'terminal') current = undefined;
        else if (each === 'crash') host = hostOn(folder, { terminal });
        else if (each.open) await open(each.open, each.by);
        else if (each === 'view') {
          host.screens.see(AGENT, { screen: screen() });
          const pending = host.dialogs.pendingOf(AGENT) ?? current?.hookPending;
          if (pending) views.push({ pending, saw: current });
        } else if (views.length > each.answer) {
          author = views.at(-1 - each.answer);
          const { id, textless } = author.pending;
          const answer = { pending: id, choice: 'deny', text: textless ? undefined : `view ${views.indexOf(author)}` };
          duringRead = each.replacedDuringRead ? () => open(author.saw.command, 'screen') : undefined;
          const results = await Promise.all([host.answer(answer), ...(each.twice ? [host.answer(answer)] : [])]);
          const sent = results.filter(({ outcome }) => outcome === 'sent');
          expect(sent.length).toBeLessThanOrEqual(1);
          counts.refused += results.length - sent.length;
          if (sent.length > 0 && !textless) counts.hook++;
          if (sent.length > 0 && current === author.saw) current = undefined;
        }
      }
      await host.post(BATCH);
      await setImmediate();
      for (const dialog of opened) {
        expect(dialog.answers.length).toBeLessThanOrEqual(1);
        for (const { saw } of dialog.answers) expect(saw).toBe(dialog);
      }
    }),
    { seed: 13, numRuns: 300 },
  );
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(10);
});
