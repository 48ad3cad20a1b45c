import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cliHomesOf } from '../../../../cli/cli-homes.ts';
import { Folders } from '../../../../cli/host/context/folders.ts';
import { Locks } from '../../../../cli/host/context/locks.ts';
import { Transcripts } from '../../../../cli/host/context/transcripts.ts';
import { readWorkspace } from '../../../../cli/host/context/workspace.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { Roster } from '../../../../cli/host/roster.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { MINUTE } from '../../../../src/domain/duration.ts';
import { scratchFolder } from '../../../support/program.ts';
import { until } from '../../../support/wait.ts';

function setUp() {
  const folder = realpathSync(scratchFolder());
  const journal = new Journal(':memory:');
  const roster = new Roster(journal);
  const write = (name, content, at?) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    if (at) utimesSync(path, at / 1000, at / 1000);
  };
  const run = (name, more = {}) =>
    roster.see({ name, process: 'running', runId: '1', cwd: folder, startedAt: 0, ...more }, 'tmux', 0);
  return { folder, journal, roster, write, run, told: (name, field) => journal.last(name, field, 1000) };
}

describe('the heartbeat file', () => {
  const T = 1_700_000_000_000;
  const BEAT = {
    agent: 'Ann',
    sessionId: 's1',
    timestamp: '1999-01-01T00:00:00Z',
    status: 'active',
    currentTask: 'Fix',
  };

  it('makes an agent of its own, timed by the write, and survives a half-written beat', () => {
    const { folder, journal, roster, write, told } = setUp();
    const locks = new Locks(journal, roster, false);
    write('.agent-config.json', { recovery: { heartbeatFile: 'run/lock', heartbeatStaleSeconds: 90 } });
    write('run/lock', BEAT, T);
    locks.read(folder, T);
    locks.read(folder, T + 1000);
    write('run/lock', '{"agent": "An', T + 2000);
    locks.read(folder, T + 60 * MINUTE);
    expect(told('Ann', 'heartbeats')).toMatchObject([{ receivedAt: T, staleMs: 90_000, currentTask: 'Fix' }]);
    expect(roster.get('Ann')).toMatchObject({ source: 'heartbeat', process: 'running' });
    rmSync(join(folder, 'run/lock'));
    locks.read(folder, T + 61 * MINUTE);
    expect([roster.get('Ann').process, told('Ann', 'heartbeats').at(-1).status]).toEqual(['released', 'completed']);
  });

  it('says what is wrong with a whole one that it cannot take', () => {
    const { folder, journal, roster, write } = setUp();
    write('.agent-lock', { ...BEAT, status: 'done' });
    expect(() => new Locks(journal, roster, false).read(folder, T)).toThrow(
      /\.agent-lock is ignored\. status: expected/,
    );
  });

  it.each([
    ['it names', ['ann', 'Bob'], 'ann'],
    ['is alone in the folder', ['main'], 'main'],
    ['it names, when it is none of several', ['Bob', 'Cy'], 'Ann'],
  ])('belongs to the agent that %s', (_, names, owner) => {
    const { folder, journal, roster, write, run, told } = setUp();
    for (const name of names) run(name);
    write('.agent-config.json', { heartbeatIntervalSeconds: 10 });
    write('.agent-lock', BEAT, T);
    new Locks(journal, roster, false).read(folder, T);
    expect(told(owner, 'heartbeats')).toMatchObject([{ staleMs: 50_000 }]);
  });

  it.each([
    ['stale', true, BEAT, 30_000, true],
    ['stale, but nobody asked', false, BEAT, 30_000, false],
    ['paused', true, { ...BEAT, status: 'paused' }, 30_000, false],
    ['in a long operation', true, { ...BEAT, operation: { name: 'build', durationSeconds: 3600 } }, 30_000, false],
    ['old because the machine slept', true, BEAT, 7 * MINUTE, false],
  ])('when %s', (_, asked, beat, stepMs, moved) => {
    const { folder, journal, roster, write, told } = setUp();
    const locks = new Locks(journal, roster, asked);
    write('.agent-lock', beat, T);
    for (let now = T; now <= T + 8 * MINUTE; now += stepMs) locks.read(folder, now);
    expect(existsSync(join(folder, '.agent-lock'))).toBe(!moved);
    expect(told('Ann', 'notes')).toHaveLength(moved ? 1 : 0);
    expect(told('Ann', 'heartbeats')).toHaveLength(1);
    if (!moved) return expect(readdirSync(folder)).toEqual(['.agent-lock']);
    const { movedTo } = JSON.parse(readFileSync(join(folder, '.cache/stale-locks/recoveries.jsonl'), 'utf8'));
    expect(JSON.parse(readFileSync(join(folder, movedTo), 'utf8'))).toEqual(BEAT);
  });
});

describe('the workspace', () => {
  it('changes with files and commits, not with bookkeeping, and git writes nothing', async () => {
    const { folder, write } = setUp();
    const env = { PATH: process.env.PATH, HOME: folder };
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: folder, env });
    const read = () => readWorkspace(folder, [join(folder, '.agent-lock')]);
    write('a.txt', 'one');
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'Begin');
    const clean = await read();
    expect(clean).toMatchObject({ filesChanged: [], lastCommit: expect.stringMatching(/^\w+ Begin$/) });

    write('a.txt', 'one', 1000);
    write('.agent-lock', {});
    write('.agentworkforce/relay/log', 'noise');
    write('progress.json', { last_updated: '2026-01-01' });
    write('task-state.json', { current_task: { id: 7 } });
    const indexWritten = statSync(join(folder, '.git/index')).mtimeMs;
    expect(await read()).toEqual({ ...clean, progressStamp: '2026-01-01', currentTask: '{"id":7}' });
    expect(statSync(join(folder, '.git/index')).mtimeMs).toBe(indexWritten);

    write('new dir/é "b".txt', 'two');
    const edited = await read();
    expect(edited.filesChanged).toEqual(['new dir/é "b".txt']);
    write('new dir/é "b".txt', 'two', 2000);
    expect((await read()).digest).toBe(edited.digest);
    write('new dir/é "b".txt', 'six');
    expect(new Set([clean.digest, edited.digest, (await read()).digest]).size).toBe(3);
  });

  it('gives the progress files only to an agent that has the folder to itself', async () => {
    const { folder, write } = setUp();
    write('progress.json', { last_updated: 'noon' });
    write('task-state.json', { current_task: 'Fix the parser' });
    const folders = new Folders([]);
    const read = (shared) =>
      until(async () => (await folders.read({ name: 'Ann', cwd: folder }, shared)).workspace, 'git to answer');
    expect(await read(false)).toMatchObject({ progressStamp: 'noon', currentTask: 'Fix the parser' });
    expect(await read(true)).toMatchObject({ progressStamp: undefined, currentTask: undefined });
  });

  it('gives a trail to the agent that it names, or to one that has the folder to itself', async () => {
    const { folder, write } = setUp();
    const events = [{ content: 'Use a lexer' }, { odd: true }, { content: 'Lexer done, tests next' }];
    const trajectory = { task: { title: 'Fix the parser' }, agents: [{ name: 'Ann' }], chapters: [{ events }] };
    write('.agentworkforce/trajectories/active/t1/trajectory.json', trajectory);
    write('.agentworkforce/trajectories/active/t2/trajectory.json', '{"task": {"ti');
    const trailOf = async (name, shared) => (await new Folders([]).read({ name, cwd: folder }, shared)).trail;
    expect(await trailOf('Ann', true)).toMatchObject({ task: 'Fix the parser', nextSteps: ['Lexer done, tests next'] });
    expect(await trailOf('Bob', true)).toBeUndefined();
    expect((await trailOf('Bob', false)).notes).toHaveLength(2);
  });
});

describe('transcripts', () => {
  const fixture = (cli, folder) =>
    readFileSync(`test/fixtures/agent-events/${cli}-finished.transcript.jsonl`, 'utf8').replaceAll(
      '/home/dev/shop',
      folder,
    );
  const PATHS = {
    claude: (folder) => `.claude/projects/${folder.replace(/[^A-Za-z0-9]/g, '-')}/abc.jsonl`,
    codex: () => '.codex/sessions/2026/12/25/rollout-2026-12-25T06-05-21-01a2abc2-5b54-7d21-b192-fe825e051e79.jsonl',
    gemini: () => '.gemini/tmp/shop/chats/session-2026-12-25T05-59-abc.jsonl',
  };

  function follow(cli, names) {
    const scene = setUp();
    const { folder, journal, roster, write, run } = scene;
    for (const name of names) run(name, { cli });
    write('.gemini/projects.json', { projects: { [folder]: 'shop' } });
    const reader = () => new Transcripts(journal, roster, cliHomesOf(folder, {}));
    return {
      ...scene,
      text: fixture(cli, folder),
      /** By a host that has just started. */
      async read(text) {
        write(PATHS[cli](folder), text);
        await reader().read(roster.get(names[0]), new ProcessTable([]));
        return scene.told(names[0], 'events').map(({ at, ...event }) => JSON.stringify(event).replaceAll(folder, ''));
      },
    };
  }

  it.each(Object.keys(PATHS))('of %s give the same events when written in pieces between restarts', async (cli) => {
    const whole = follow(cli, ['Ann']);
    const expected = await whole.read(whole.text);
    expect(expected.filter((event) => event.includes('"result"')).length).toBeGreaterThan(1);
    expect(whole.roster.get('Ann').sessionId).toBeDefined();
    const pieces = follow(cli, ['Ann']);
    for (let end = 700; end < pieces.text.length; end += 700) await pieces.read(pieces.text.slice(0, end));
    expect(await pieces.read(pieces.text)).toEqual(expected);
  });

  it.each(Object.keys(PATHS))('of %s are not guessed at when two agents could have written them', async (cli) => {
    const { read, text } = follow(cli, ['Ann', 'Bob']);
    expect(await read(text)).toEqual([]);
  });

  it("tell each change of Claude Code's status once", async () => {
    const { folder, journal, roster, write, run, told } = setUp();
    run('Ann', { cli: 'claude', pid: 42 });
    for (const [status, waitingFor] of [
      ['busy'],
      ['busy'],
      ['waiting', 'permission prompt'],
      ['waiting', 'input needed'],
      ['shell'],
    ]) {
      write('.claude/sessions/42.json', { sessionId: 's', status, waitingFor });
      await new Transcripts(journal, roster, cliHomesOf(folder, {})).read(
        roster.get('Ann'),
        new ProcessTable([{ pid: 42 }]),
      );
    }
    expect(told('Ann', 'events').map(({ state }) => state)).toEqual(['busy', 'permission', 'question', 'idle']);
  });

  it("follow Claude Code's status file to a new session, and take in its subagents", async () => {
    const { folder, journal, roster, write, run, told } = setUp();
    const prompt = (content) =>
      `${JSON.stringify({ type: 'user', message: { content }, origin: { kind: 'human' } })}\n`;
    const reply = {
      type: 'assistant',
      isSidechain: true,
      agentId: 'x',
      message: { content: [{ type: 'text', text: 'Found' }] },
    };
    run('Ann', { cli: '/usr/bin/claude', sessionId: 'old', pid: 42 });
    write('.claude/sessions/42.json', { sessionId: 'new' });
    write('.claude/projects/other/old.jsonl', prompt('Before'));
    write('.claude/projects/other/new.jsonl', prompt('After'));
    write('.claude/projects/other/new/subagents/agent-x.jsonl', `${JSON.stringify(reply)}\n`);
    await new Transcripts(journal, roster, cliHomesOf(folder, {})).read(
      roster.get('Ann'),
      new ProcessTable([{ pid: 42 }]),
    );
    expect(roster.get('Ann').sessionId).toBe('new');
    expect(told('Ann', 'events').filter((event) => event.text)).toMatchObject([
      { text: 'After' },
      { text: 'Found', subagent: 'x' },
    ]);
  });
});
