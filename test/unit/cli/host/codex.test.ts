import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { agentCliIn, ownProcesses } from '../../../../cli/host/agent-clis.ts';
import { Daemon } from '../../../../cli/host/codex/daemon.ts';
import { threadOf } from '../../../../cli/host/codex/threads.ts';
import { holdingsOf } from '../../../../cli/host/system/holdings.ts';
import { commandOfWords, ProcessTable } from '../../../../cli/host/system/processes.ts';
import { startServer } from '../../../support/loopback.ts';
import { scratchFolder } from '../../../support/program.ts';
import { until } from '../../../support/wait.ts';

describe("a codex's session", () => {
  const thread = (id, port, more = {}) => ({ id, port, cwd: '/shop', activeAt: 10, isBlank: false, ...more });
  const stray = (id, more = {}) => thread(id, 9, { strayAt: 20, ...more });

  it.each([
    ['is the one on its port', {}, [thread('a', 2), thread('b', 1), thread('c', 3)], 'b'],
    ['is the latest after /new', {}, [thread('a', 1), thread('b', 1, { activeAt: 11, isBlank: true })], 'b'],
    ['is no subagent', {}, [thread('a', 1), thread('b', 1, { activeAt: 11, parent: 'a' })], 'a'],
    ['is the one that it resumed', { resumed: 'b' }, [stray('a'), stray('b')], 'b'],
    ["is not one that it resumed and another's port has", { resumed: 'a' }, [thread('a', 2)], undefined],
    ["is not put in doubt by a neighbour's crash", {}, [thread('a', 1), stray('b', { activeAt: 15 })], 'a'],
    ['is in doubt when a stray is prompted', {}, [thread('a', 1), stray('b', { activeAt: 25 })], 'unknown'],
    ['is unknown after resume --last', { resumed: '--last' }, [stray('a')], 'unknown'],
  ])('%s', (_, more, threads, expected) => {
    const client = { ports: [1], ...more };
    const found = threadOf(client, [client], threads);
    expect(found?.id ?? found).toBe(expected);
  });

  it('is found by the port that its process listens on', async () => {
    const server = await startServer();
    onTestFinished(() => server.close());
    expect((await holdingsOf(process.pid)).ports).toContain(Number(new URL(server.url).port));
  });
});

it("leaves the shared daemon, and what it runs, out of the first pane's processes", () => {
  const lines = [
    'codex',
    'codex app-server --listen unix:// --managed-daemon',
    'make',
    'codex app-server daemon x',
    'git',
  ];
  const parents = [0, 1, 2, 1, 1];
  const table = new ProcessTable(
    lines.map((line, at) => ({ pid: at + 1, parent: parents[at], command: () => ({ argv: line.split(' ') }) })),
  );
  expect(ownProcesses(table, 1).map(({ pid }) => pid)).toEqual([1, 5]);
});

it('finds a CLI whose path ps has split at a space', () => {
  const folder = join(scratchFolder(), 'my tools');
  mkdirSync(folder);
  writeFileSync(join(folder, 'codex'), '');
  const command = () => commandOfWords(`node ${folder}/codex -m big`.split(' '));
  expect(agentCliIn([{ command }])).toMatchObject({ cli: 'codex', argv: [`${folder}/codex`, '-m', 'big'] });
});

/** A daemon with two busy sessions, which speaks as the real one does in test/real. */
async function startDaemon() {
  const home = scratchFolder();
  mkdirSync(join(home, 'app-server-control'));
  const server = createServer().listen(join(home, 'app-server-control/app-server-control.sock'));
  await once(server, 'listening');
  const heard = [];
  const results = {
    'thread/loaded/list': { data: ['a', 'b'] },
    'thread/read': { thread: { cwd: '/shop', preview: 'Work' } },
    'thread/turns/list': { data: [{ id: 'turn', status: 'inProgress' }] },
  };
  const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
    socket.on('message', (data) => {
      const { id, method, params, result } = JSON.parse(String(data));
      heard.push(method ? `${method} ${params?.threadId}` : { id, result });
      if (method && id) socket.send(JSON.stringify({ id, result: results[method] ?? {} }));
    });
  });
  const daemon = new Daemon(home, { threadsChanged() {}, dialogsChanged() {} });
  onTestFinished(() => {
    daemon.close();
    server.close();
  });
  await daemon.read(true);
  await daemon.follow(['a', 'b']);
  heard.length = 0;
  const tell = (message) => [...sockets.clients][0].send(JSON.stringify(message));
  const ask = (id, method, params) => {
    tell({ id, method, params: { threadId: 'a', ...params } });
    return until(() => daemon.pendingOf('a'), 'the dialog');
  };
  return { daemon, results, heard, tell, ask, acts: () => heard.filter((each) => !String(each).includes('/list')) };
}

describe("Codex's daemon", () => {
  const APPROVAL = 'item/commandExecution/requestApproval';

  it("ends one session's turn and commands", async () => {
    const { daemon, acts } = await startDaemon();
    await daemon.endWork('b');
    expect(acts()).toEqual(['turn/interrupt b', 'thread/backgroundTerminals/clean b']);
  });

  it('gives an answer only to the dialog that it was meant for', async () => {
    const { daemon, acts, ask, tell } = await startDaemon();
    const first = await ask(0, APPROVAL, { command: 'ls' });
    expect(daemon.pendingOf('b')).toBeUndefined();
    tell({ method: 'serverRequest/resolved', params: { threadId: 'a', requestId: 0 } });
    await until(() => !daemon.pendingOf('a'), 'the dialog to end');
    const second = await ask(1, APPROVAL, { command: 'rm -rf build' });

    await expect(daemon.answer(first.id, { kind: 'allow' })).rejects.toMatchObject({ code: 'conflict' });
    await daemon.answer(second.id, { kind: 'deny', reason: 'Keep it' });
    await until(() => acts().length === 2, 'the answer');
    expect(acts()).toEqual(['turn/steer a', { id: 1, result: { decision: 'decline' } }]);
  });

  it('begins no turn with the reason for a refusal, and ends the turn that did not hear it', async () => {
    const { daemon, results, acts, ask } = await startDaemon();
    const { id } = await ask(0, APPROVAL, { command: 'rm -rf build' });
    results['thread/turns/list'] = { data: [] };
    await daemon.answer(id, { kind: 'deny', reason: 'Keep it' });
    await until(() => acts().some((each) => each.result), 'the answer');
    expect(acts()).toEqual([{ id: 0, result: { decision: 'cancel' } }]);
  });

  it('shows the change that is asked about, where call ids repeat', async () => {
    const { ask, tell } = await startDaemon();
    for (const [threadId, path] of [
      ['a', 'earlier.js'],
      ['a', 'asked.js'],
      ['b', 'other.js'],
    ]) {
      const item = { id: 'call_0', type: 'fileChange', changes: [{ path, kind: { type: 'add' }, diff: '+1' }] };
      tell({ method: 'item/started', params: { threadId, item } });
    }
    expect((await ask(0, 'item/fileChange/requestApproval', { itemId: 'call_0' })).text).toBe('add asked.js\n+1');
  });

  it.each([
    ['item/fileChange/requestApproval', { itemId: 'never announced' }],
    ['item/tool/requestUserInput', { questions: [{ id: 'key', question: 'Your key?', isSecret: true }] }],
  ])('offers only refusal of %s %j', async (method, params) => {
    const { ask } = await startDaemon();
    expect((await ask(0, method, params)).choices.map(({ id }) => id)).toEqual(['deny']);
  });
});
