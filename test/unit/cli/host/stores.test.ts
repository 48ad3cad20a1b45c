import { mkdirSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cliHomesOf } from '../../../../cli/cli-homes.ts';
import { exactArgvOf } from '../../../../cli/host/agent-clis.ts';
import { Transcripts } from '../../../../cli/host/context/transcripts.ts';
import { HookQueue } from '../../../../cli/host/hooks/queue.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { Roster } from '../../../../cli/host/roster.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { scratchFolder } from '../../../support/program.ts';
import { eventsOf, recorded, storyOf } from '../../clis/support.ts';

const SHOP = '/home/dev/shop';
const processOf = (pid, argv) => ({ pid, parent: 1, command: () => ({ argv, exact: true }) });

function setUp(cli) {
  const home = realpathSync(scratchFolder());
  const journal = new Journal(':memory:');
  const roster = new Roster(journal);
  return {
    journal,
    roster,
    write(name, lines = []) {
      const path = join(home, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      return path;
    },
    run: (name, more = {}) =>
      roster.see({ name, cli, process: 'running', runId: '1', cwd: SHOP, startedAt: 0, ...more }, 'tmux', 0),
    /** By a host that has just started. */
    async read(name) {
      const processes = new ProcessTable([7, 8].map((pid) => processOf(pid, [cli])));
      await new Transcripts(journal, roster, cliHomesOf(home, {})).read(roster.get(name), processes);
      return storyOf(journal.last(name, 'events', 1000));
    },
  };
}

describe("opencode's store", () => {
  const LOG = recorded('opencode.log');

  function withStore() {
    const scene = setUp('opencode');
    const store = new DatabaseSync(scene.write('.local/share/opencode/opencode.db'));
    onTestFinished(() => store.close());
    store.exec(`PRAGMA journal_mode = WAL; CREATE TABLE event (aggregate_id, seq, type, data);
      CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_updated)`);
    const add = (lines) => {
      for (const { type, parentID, ...data } of lines) {
        store.prepare('REPLACE INTO session VALUES (?, ?, ?, 5000)').run(data.sessionID, parentID, SHOP);
        store
          .prepare('INSERT INTO event SELECT $id, count(*), $type, $data FROM event WHERE aggregate_id = $id')
          .run({ id: data.sessionID, type, data: JSON.stringify(data) });
      }
    };
    return { ...scene, add };
  }

  it('gives each event and each token once, though the host restarts as it grows', async () => {
    const { add, run, read, journal, roster } = withStore();
    run('Ann');
    for (let at = 0; at < LOG.length; at += 5) {
      add(LOG.slice(at, at + 5));
      await read('Ann');
    }
    expect((await read('Ann')).sort()).toEqual(storyOf(eventsOf('opencode', LOG)).sort());
    expect(journal.last('Ann', 'spent', 100).reduce((sum, { usage }) => sum + usage.outputTokens, 0)).toBe(220);
    expect(roster.get('Ann').sessionId).toBe(LOG[0].sessionID);
  });

  it("gives no agent a session that may be its neighbour's, even once that has gone", async () => {
    const { add, run, read, roster } = withStore();
    add(LOG);
    run('Ann');
    run('Bob');
    expect(await read('Ann')).toEqual([]);
    roster.see({ name: 'Bob', process: 'exited' }, 'tmux', 6000);
    expect(await read('Ann')).toEqual([]);
  });
});

it('tells two Copilot CLIs in one folder apart by their locks', async () => {
  const { write, run, read } = setUp('copilot');
  for (const [name, pid] of Object.entries({ dialogs: 7, background: 8 })) {
    write(`.copilot/session-state/${name}/events.jsonl`, recorded(`copilot-${name}`));
    write(`.copilot/session-state/${name}/inuse.${pid}.lock`);
    run(name, { pid });
  }
  expect(await read('dialogs')).toContain('dialog touch one');
  expect(await read('background')).toContain('background shell');
});

it('follows the Pi session that has been written since the agent started', async () => {
  const { write, run, read, roster } = setUp('pi');
  const path = write('.pi/agent/sessions/--home-dev-shop--/2026-12-29T02-59-20-608Z_my_id.jsonl', recorded('pi'));
  run('Ann', { startedAt: 5000 });
  utimesSync(path, 1, 1);
  expect(await read('Ann')).toEqual([]);
  utimesSync(path, 9, 9);
  expect(await read('Ann')).toContain('turn_end Done with it.');
  expect(roster.get('Ann').sessionId).toBe('my_id');
});

it("does not take Pi's title for a command line with no options", () => {
  const argvOf = (cli) => exactArgvOf({ cli, argv: [cli], process: processOf(7, [cli]) });
  expect([argvOf('pi'), argvOf('opencode')]).toEqual([undefined, ['opencode']]);
});

it('keeps back the hooks of a session that began after the host looked for sessions', () => {
  const queue = new HookQueue(join(scratchFolder(), 'hooks.jsonl'));
  const lookedAt = Date.now() - 1;
  queue.add({ sessionId: 'old', events: [{ kind: 'interrupted' }] });
  queue.add({ sessionId: 'new', events: [{ kind: 'session_start' }] });
  const first = queue.read(0, Infinity, 0, lookedAt);
  expect(first.pushes).toMatchObject([{ sessionId: 'old' }]);
  expect(queue.read(first.seq, Infinity, 0, Date.now()).pushes).toMatchObject([{ sessionId: 'new' }]);
});
