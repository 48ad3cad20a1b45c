import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { START, terminal, watch } from '../../support/watch.ts';

const INSTRUCTIONS = `<system-reminder>Reply via Agent Relay MCP: mcp__agent-relay__send_dm (to: "Tracker").</system-reminder>`;
const WARNING =
  '[agent-relay] DEGRADED — LOCAL ONLY: local spawn is available. Restart without --local-only to enable fleet capabilities.';
const log = (...lines) => ({ logTail: lines.flat() });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

describe('an unknown program', () => {
  it('is idle only after the threshold, and safe to type into at its prompt', () => {
    const agent = watch();
    expect(agent.see(terminal('read src/a.ts\n> '))).toMatchObject({
      condition: 'working',
      recheckAt: START + 5 * MINUTE,
    });
    expect(agent.see({}, 5 * MINUTE)).toMatchObject({
      condition: 'idle',
      since: START,
      safeToType: true,
      recommendation: 'remind',
    });
  });

  it.each([20, 33, 47, 61, 80, 132])('shows no progress in our message and its reply at %i columns', (cols) => {
    const agent = watch();
    const before = `> ${INSTRUCTIONS}\nRelay message from broker [init_1]: ${WARNING}\n\nFix the parser\nok\n> `;
    agent.see(terminal(before, cols));
    const typed = `${before}${INSTRUCTIONS}\nRelay message from Tracker [local / 65e2]: ${agent.remind('abcde')}`;
    expect(agent.see(terminal(typed, cols), 5 * MINUTE).safeToType).toBe(true);
    const answered = agent.see(terminal(`${typed}\nStill here.\n> `, cols), SECOND);
    expect(answered).toMatchObject({ condition: 'idle', lastProgressAt: undefined, receipts: { abcde: 'answered' } });
    expect(agent.situation().task).toBe('Fix the parser');
    const working = terminal(`${typed}\nStill here.\nread a.ts\nedit a.ts\n> `, cols);
    expect(agent.see(working, SECOND)).toMatchObject({ condition: 'working', lastProgressAt: agent.now });
  });

  it('is hung behind a spinner, and stays so after our interrupt and reminder', () => {
    const agent = watch();
    agent.see(terminal('read a.ts\nThinking... (1s)'));
    expect(agent.see(terminal('read a.ts\nThinking... (301s)'), 5 * MINUTE).condition).toBe('hung');
    const after = agent.see(
      terminal(`read a.ts\nThinking... (302s)^[${agent.remind('abcde')}\nok\nThinking... (304s)`),
      SECOND,
    );
    expect(after).toMatchObject({ condition: 'hung', lastProgressAt: undefined });
  });

  it('makes progress in a bar that is redrawn in place, or above a footer that never changes', () => {
    const footer = '\nmodel: large\nmode: auto\ntype a message\n> ';
    for (const frames of [
      ['Downloading 10%', 'Downloading 55%'],
      ['collected 300 items\n.....', 'collected 300 items\n.........'],
      [`top\nread a.ts${footer}`, `top\nedit a.ts${footer}`],
    ]) {
      const agent = watch();
      agent.see(terminal(frames[0]));
      expect(agent.see(terminal(frames[1]), MINUTE).lastProgressAt).toBe(START + MINUTE);
    }
  });

  it.each([
    ['dev@box:~/shop$ ', 'shell'],
    ['bash-5.2# ', 'shell'],
    ['[dev@box shop]$ ', 'shell'],
    ['➜  shop git:(main) ', 'shell'],
    ['~/shop$ git sta', 'shell'],
    ['Overwrite config.json? [y/N] ', 'dialog'],
    ['Are you sure you want to continue connecting (yes/no/[fingerprint])? ', 'dialog'],
    ['[sudo] password for dev: ', 'dialog'],
    ['line 1\n--More--(12%)', 'dialog'],
    ['line 1\n(END)', 'dialog'],
    ['Select a target:\n1) staging\n2) production\n> ', 'dialog'],
    ['package name: (tides) ', 'dialog'],
    ['> half a thou', 'draft'],
    ['>>> import shut', 'draft'],
    ['agent> now fix the', 'draft'],
    ['-> copying files', undefined],
    ['Overwrite config.json? [y/N] y\nwrote config.json\n> ', undefined],
    ['coverage 100%\n> ', undefined],
  ])('at %j has the hazard %s', (text, hazard) => {
    expect(watch().see(terminal(`started\n${text}`)).hazard).toBe(hazard);
  });

  it('is not typed into at a pager whose prompt is only a file name', () => {
    const { screen } = terminal('ftp 21/tcp\n/etc/services');
    expect(watch().see({ screen: { ...screen, inverse: [[1, 0, 13]] } }).hazard).toBe('dialog');
    expect(watch().see({ screen: { ...screen, inverse: [[1, 13, 14]] } }).hazard).toBeUndefined();
  });

  it("does not take a menu's choices for its last activity", () => {
    const agent = watch();
    agent.see(terminal('edit a.ts\nApply the patch?\n❯ 1. Yes\n  2. No\nEnter to confirm\n'));
    expect(agent.situation().lastActivity).toBe('Apply the patch?');
  });

  it.each([
    ['no screen', {}],
    ['the same screen', terminal('read a.ts\n> ')],
  ])('keeps lines that scrolled past unseen and come with %s', (_, again) => {
    const agent = watch();
    agent.see(terminal('read a.ts\n> '));
    expect(agent.see({ ...again, newLogLines: ['read a.ts'] }, MINUTE).lastProgressAt).toBeUndefined();
    expect(agent.see({ ...again, newLogLines: ['edit b.ts'] }, MINUTE).lastProgressAt).toBe(agent.now);
    expect(agent.situation().logLines).toEqual(['read a.ts', 'edit b.ts']);
  });

  it("does not take the broker's handshake for work", () => {
    const agent = watch();
    agent.see(terminal('->pty:ready\n> '));
    expect([agent.situation().lastActivity, agent.situation().logLines]).toEqual([undefined, []]);
  });

  it('is given three idle thresholds to draw on a blank screen', () => {
    const agent = watch({ idleThreshold: 6 * SECOND });
    agent.see(terminal(''));
    expect(agent.see({}, 17 * SECOND).condition).toBe('working');
    expect(agent.see({}, SECOND).condition).toBe('idle');
  });

  it('has exited when it dies back to a shell, but not before it has started', () => {
    expect(watch().see(terminal('$ agent\nworking\nKilled\n$ ')).condition).toBe('exited');
    expect(watch().see(terminal('$ ')).condition).toBe('working');
  });

  it('keeps the last output of a process that has died', () => {
    const agent = watch();
    agent.see(terminal('working\n> '));
    expect(agent.see({ process: 'exited', newLogLines: ['working', 'Error: boom'] }).evidence).toContain('Error: boom');
    expect(agent.situation().logLines).toEqual(['working', 'Error: boom']);
  });

  it('is done when it says so, until it goes back to work', () => {
    const agent = watch();
    agent.see(log('finished step 1'));
    expect(agent.see(log('finished step 1', 'step 2 done')).condition).toBe('working');
    expect(agent.see({ newLogLines: ['DONE: parser fixed', 'cost $0.12'] }).condition).toBe('done');
    expect(agent.see({}, 60 * MINUTE).condition).toBe('done');
    expect(agent.see({ newLogLines: ['read b.ts', 'edit b.ts'] }).condition).toBe('working');
  });
});

describe('a log', () => {
  const failure = (i) => [
    `2026-12-25T05:00:0${i}Z Running migrations (attempt ${i})`,
    'Error: connect ECONNREFUSED 127.0.0.1:5432',
    '    at connect (net.js:16:11)',
  ];

  it('shows a repeating error, counted once however the slices overlap', () => {
    const agent = watch();
    agent.see(log(times(2, failure)));
    expect(agent.see(log(times(2, failure).slice(1))).condition).toBe('working');
    expect(agent.see(log(times(3, failure).slice(2)))).toMatchObject({
      condition: 'error_loop',
      particulars: { count: 3 },
    });
    expect(agent.see({ newLogLines: ['Migration succeeded'] }).condition).toBe('working');
  });

  it('shows the work that follows a handoff too long to be read whole', () => {
    const agent = watch();
    const text = `[Progress Tracker] You were restarted. ${'Details of the task. '.repeat(300)}(ref abcde)`;
    agent.sent.push({ ref: 'abcde', text, at: START });
    agent.see(log('started'));
    expect(agent.see(log('started', text), SECOND).lastProgressAt).toBeUndefined();
    expect(agent.see(log('started', text, 'read a.ts', 'read b.ts', 'edit a.ts'), SECOND).lastProgressAt).toBe(
      agent.now,
    );
  });

  it('is read as JSON lines too', () => {
    const line = (i) =>
      JSON.stringify({ level: 50, time: START + i, pid: i, msg: 'query', err: { message: 'timeout' } });
    expect(watch().see(log(times(3, line))).particulars.result).toBe('query: timeout');
    const copied = (i) => JSON.stringify({ level: 'info', msg: 'copied one more file', file: `${i}.txt` });
    expect(watch().see(log(times(20, copied))).condition).toBe('working');
  });

  it.each([
    ['failures that fall', ['9 failed', '5 failed', '2 failed'], 'working'],
    ['tests about errors', times(5, () => 'ok - handles a connection that timed out'), 'working'],
    ['one error, counted', times(5, (i) => `[${i}/50] upload failed: 503`), 'error_loop'],
    ['one success, counted', times(9, (i) => `[${i}/50] one more file uploaded`), 'working'],
    ['a heartbeat', times(20, (i) => `10:00:${10 + i} still waiting for the job`), 'working'],
    ['one sentence', times(8, () => 'Let me check the file again'), 'loop'],
    ['a crash', ['FATAL ERROR: JavaScript heap out of memory', '    at run (a.js:1:1)'], 'critical_error'],
    ['a crash that it got over', ['FATAL worker died', 'starting worker', 'read a.ts', 'edit a.ts'], 'working'],
    ["git's idea of fatal", ['fatal: not a git repository'], 'working'],
    ['code about limits', ['+ throw new Error("rate limit exceeded")'], 'working'],
    ['a context meter', ['Context 7% left'], 'context_low'],
    ['colours', times(3, () => '\u001b[31mTypeError: x is not a function\u001b[0m'), 'error_loop'],
  ])('with %s', (_, lines, condition) => {
    expect(watch().see(log(lines)).condition).toBe(condition);
  });
});

describe('what the source reports', () => {
  const workspace = (digest, more = {}) => ({ workspace: { digest, filesChanged: ['a.ts'], ...more } });

  it('counts a changed workspace as progress, unless it is shared or has changed back', () => {
    const agent = watch();
    expect(agent.see(workspace('a')).lastProgressAt).toBeUndefined();
    expect(agent.see(workspace('b'), MINUTE).lastProgressAt).toBe(START + MINUTE);
    expect(agent.see(workspace('a'), MINUTE).lastProgressAt).toBe(START + MINUTE);
    expect(agent.see(workspace('c', { shared: true }), MINUTE).lastProgressAt).toBe(START + MINUTE);
  });

  it('finds a task state that oscillates', () => {
    const agent = watch();
    const conditions = ['build', 'test', 'build', 'test', 'build'].map(
      (currentTask) => agent.see(workspace('a', { currentTask })).condition,
    );
    expect(conditions.slice(-2)).toEqual(['working', 'regression']);
  });

  it.each([
    [[8192, 8192, 8192], 'working'],
    [[8193], 'working'],
    [[9000, 4000, 9000], 'working'],
    [[9000, 9000, 9000], 'memory'],
  ])('reads memory of %j MB, a minute apart, as %s', (samples, condition) => {
    const agent = watch();
    for (const memoryMb of samples) agent.see({ memoryMb }, MINUTE);
    expect(agent.see({}, MINUTE).condition).toBe(condition);
  });

  it('gives a done agent new work by a direct message, not by talk in a channel', () => {
    const agent = watch();
    agent.see(log('DONE: parser fixed'));
    const message = (to) => ({ messages: [{ from: 'Lead', to, text: 'Now fix the printer', at: agent.now + SECOND }] });
    expect(agent.see(message('#general'), SECOND).work).toBe('finished');
    expect(agent.see(message('Dev'), SECOND).work).toBe('unfinished');
    expect(agent.situation().task).toBe('Now fix the printer');
  });
});
