import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { run } from '../../../../cli/hooks/index.ts';
import { settingsPath } from '../../../../cli/hooks/settings.ts';
import { hookedClis } from '../../../../cli/up/hooks.ts';
import { readHook, replyToHook } from '../../../../src/reading/hooks.ts';
import { startServer } from '../../../support/loopback.ts';
import { scratchFolder } from '../../../support/program.ts';
import { until } from '../../../support/wait.ts';
import { eventsOf, recorded, storyOf } from '../../clis/support.ts';

beforeEach(() => {
  vi.stubEnv('HOME', scratchFolder());
  const unset = ['XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME'];
  for (const name of [...unset, 'COPILOT_HOME', 'PI_CODING_AGENT_DIR', 'TRACKER_TOKEN']) vi.stubEnv(name, '');
  vi.stubEnv('TRACKER_PUSH_TOKEN', 'push-token');
  for (const level of ['log', 'error'] as const) vi.spyOn(console, level).mockImplementation(() => {});
  return () => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  };
});

/** Installs the hooks for a tracker that says what `reply` gives, and holds a request for which it gives nothing. */
async function install(cli, reply = (_hook, _wait): unknown => '{}') {
  const heard = [];
  const server = await startServer(({ body, headers }) => {
    const [hook, wait] = [readHook(cli, JSON.parse(body)), headers['x-hook-wait']];
    heard.push({ ...hook, wait, id: headers['x-hook-id'] });
    const answer = reply(hook, wait);
    return answer === undefined ? new Promise(() => {}) : new Response(answer);
  });
  onTestFinished(() => server.close());
  await run([cli, '--install', '--url', server.url, '--allow-answers']);
  const load = () => import(`data:text/javascript,${encodeURIComponent(readFileSync(settingsPath(cli), 'utf8'))}`);
  const story = () => storyOf(heard.filter(({ wait }) => wait !== 'reminder').flatMap(({ events }) => events));
  return { heard, load, story };
}

it.each(['opencode', 'pi', 'copilot'])('installs and removes the hooks of %s', async (cli) => {
  await install(cli);
  expect(hookedClis()).toEqual([cli]);
  expect(readFileSync(settingsPath(cli), 'utf8')).not.toContain('push-token');
  await run([cli, '--uninstall']);
  expect(hookedClis()).toEqual([]);
  expect(existsSync(settingsPath(cli))).toBe(cli === 'copilot');
});

it("leaves another's plugin of the same name alone", async () => {
  mkdirSync(dirname(settingsPath('pi')), { recursive: true });
  writeFileSync(settingsPath('pi'), 'mine');
  await expect(install('pi')).rejects.toThrow('another plugin');
  await expect(run(['pi', '--uninstall'])).rejects.toThrow('another plugin');
  expect(readFileSync(settingsPath('pi'), 'utf8')).toBe('mine');
});

describe("opencode's plugin", () => {
  const BUS = recorded('opencode.plugin');
  const TOP = BUS[0].chat[0].sessionID;
  const upTo = (type) => BUS.slice(0, BUS.findIndex((line) => line.type === type) + 1);

  async function start(reply) {
    const scene = await install('opencode', reply);
    const get = async ({ path: { id } }) => ({ data: { parentID: id === TOP ? undefined : TOP, time: {} } });
    const [promptAsync, post] = [vi.fn(), vi.fn()];
    const plugin = await (await scene.load()).ProgressTracker({
      client: { session: { get, promptAsync }, _client: { post } },
    });
    onTestFinished(() => plugin.dispose());
    const play = async (lines) => {
      for (const event of lines)
        await breathe(await (event.chat ? plugin['chat.message'](...event.chat) : plugin.event({ event })));
    };
    return { ...scene, promptAsync, post, play };
  }

  it('tells the story that the store does', async () => {
    const { play, story } = await start();
    await play(BUS);
    await until(() => story().includes('compaction'), 'the last event');
    const withoutDialogs = (lines) => lines.filter((line) => !line.includes('dialog'));
    expect(withoutDialogs(story())).toEqual(withoutDialogs(storyOf(eventsOf('opencode', recorded('opencode.log')))));
  });

  it('allows the very request once, whatever else the reply says', async () => {
    const decision = { kind: 'allow', reply: 'always' };
    const { play, post } = await start(() => JSON.stringify({ hookSpecificOutput: { decision } }));
    const lines = upTo('permission.asked');
    await play(lines);
    await until(() => post.mock.calls.length > 0, 'the answer');
    expect(post.mock.calls).toMatchObject([
      [{ url: `/permission/${lines.at(-1).properties.id}/reply`, body: { reply: 'once' } }],
    ]);
  });

  it('closes a dialog that the terminal has answered', async () => {
    const { play, heard, post } = await start((_, wait) => (wait === 'answer' ? undefined : '{}'));
    await play(upTo('permission.asked'));
    const { id } = await until(() => heard.find(({ wait }) => wait === 'answer'), 'the dialog');
    await play(upTo('permission.replied').slice(-1));
    await until(() => heard.find((each) => each.wait === 'closed' && each.id === id), 'its end');
    expect(post).not.toHaveBeenCalled();
  });

  it("sends a reminder at rest, under the last prompt's agent", async () => {
    const { play, promptAsync } = await start((_, wait) => (wait === 'reminder' ? 'reminder: Go on' : '{}'));
    await play(upTo('session.idle'));
    await until(() => promptAsync.mock.calls.length > 0, 'the reminder');
    expect(promptAsync.mock.calls).toMatchObject([
      [{ path: { id: TOP }, body: { agent: 'build', parts: [{ text: 'Go on' }] } }],
    ]);
  });

  it('does not wake an agent that a person has refused', async () => {
    const { play, promptAsync, story } = await start((hook) => JSON.stringify(replyToHook(hook, 'Go on')));
    const [second, third] = [1, 2].map((nth) => BUS.indexOf(BUS.filter(({ chat }) => chat)[nth]));
    await play(BUS.slice(second, third));
    await until(() => story().includes('interrupted refused'), 'the refusal');
    expect(promptAsync).not.toHaveBeenCalled();
  });
});

it("has Pi's extension tell the story that its transcript does, and send a reminder at rest", async () => {
  const { load, story } = await install('pi', (_, wait) => (wait === 'reminder' ? 'reminder: Go on' : '{}'));
  const [handlers, sendUserMessage] = [new Map(), vi.fn()];
  (await load()).default({ on: (name, handler) => handlers.set(name, handler), sendUserMessage });
  const context = { hasUI: true, sessionManager: { getSessionId: () => 'id' } };
  for (const { message } of recorded('pi')) if (message) handlers.get('message_end')({ message }, context);
  handlers.get('agent_settled')({ aborted: false }, context);
  await until(() => sendUserMessage.mock.calls.length > 0, 'the reminder');
  expect(sendUserMessage.mock.calls).toEqual([['Go on', { deliverAs: 'steer' }]]);
  expect(story()).toEqual(storyOf(eventsOf('pi', recorded('pi'))));
});
