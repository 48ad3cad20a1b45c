import { describe, expect, it } from 'vitest';
import { CONFIDENT } from '../../../../src/domain/analysis.ts';
import { MINUTE } from '../../../../src/domain/duration.ts';
import { edit, play, run, say, times } from './support.ts';

const NAMES = ['cart', 'orders', 'invoice', 'tax', 'stock', 'refund', 'coupon', 'login', 'search', 'mail'];
const STATUS = run('git status --short', ' M src/cart.js');
const PASS = run('npm test', '12 passed', false);
const REFUSED = 'Error: connect ECONNREFUSED 127.0.0.1:5432';
const MIGRATE = run('npm run migrate', REFUSED, true);
const NEWS = run('cat docs/database.md', 'Start the database with the compose file before migrating.');
const fix = (i) => edit('src/cart.js', `const ${NAMES[i]} = null`, `const ${NAMES[i]} = load(${i})`);
const tests = (failed, passed) => run('npm test', `Tests: ${failed} failed, ${passed} passed`, true);
const todo = (status) => run(`TodoWrite todos=[{"content":"Round totals","status":"${status}"}]`, 'Todos updated');
const log = (lines) =>
  times(lines, (i) => `${i === 3 ? 'ERROR could not read row 7' : `indexed batch ${i}`}`).join('\n');
const QUERY = `curl -s ${times(20, (i) => `-d field${i}=value${i}`).join(' ')}`;

describe('a stuck agent', () => {
  it.each([
    ['one step again and again', times(3, () => STATUS), { subject: STATUS.action, result: 'M src/cart.js', count: 3 }],
    ['one step with talk in between', times(3, (i) => [say(`Now to look at ${NAMES[i]}.`), STATUS]), { count: 3 }],
    [
      'one step whose times and ids change',
      times(3, (i) => run('make', `12:0${i}:11 built in ${i}.5s, pid 4${i}`)),
      {},
    ],
    [
      'a cycle of five steps',
      times(15, (i) => run(`cat ${NAMES[i % 5]}.js`, `export const ${NAMES[i % 5]} = 1`)),
      { reason: 'Went round the same 5 steps 3 times' },
    ],
    [
      'near repeats',
      times(5, (i) => run(`${QUERY} -m ${i}`, '{"items": []}')),
      { reason: expect.stringMatching(/^Learnt nothing/) },
    ],
    [
      'rechecking in no fixed order',
      [0, 1, 2, 1, 0, 2, 0].map((i) => run(`check ${NAMES[i]}`, `${NAMES[i]} is fine`)),
      { count: 4 },
    ],
    [
      'an edit and its revert, with a test after each',
      times(3, () => [edit('a.json', '5000', '8000'), PASS, edit('a.json', '8000', '5000'), PASS]),
      { reason: expect.stringContaining('undoing'), subject: expect.stringContaining('Edit a.json') },
    ],
    [
      'an edit and its revert, of which a small screen missed one',
      [0, 1, 0, 0, 1].map((back) => (back ? edit('a.json', '8000', '5000') : edit('a.json', '5000', '8000'))),
      { reason: expect.stringContaining('undoing') },
    ],
    [
      'one question in other words, with one answer',
      times(5, (i) =>
        run(
          `grep -n timeout net.py | grep -v ${NAMES[i]}`,
          '14: the timeout is thirty seconds unless the caller gives its own',
        ),
      ),
      { count: 4 },
    ],
    ['a command that prints nothing', times(3, () => run('export MODE=test', '')), { confidence: 65 }],
    ['a server restarted again and again', times(3, (i) => run('node a.js &', `[${i + 1}] ${4100 + i}`)), { count: 3 }],
    ['talk without action', times(4, () => say('I will now apply the fix to the cart.')), { count: 4 }],
    [
      'turns that run nothing before an unchanged screen',
      times(5, (i) => ({ say: `Perhaps ${NAMES[i]} is slow.`, output: '$ cat > a.c\n>' })),
      { reason: expect.stringMatching(/^Ran nothing/) },
    ],
    [
      'one sentence without end',
      [say(`${'I will now apply\nthe fix. '.repeat(9)}I will no`)],
      { subject: 'I will now apply the fix', count: 9 },
    ],
    ['a busy poll whose answer never changes', times(9, () => run('sleep 2; grep port a.json', 'port: 80')), {}],
  ])('is in a loop on %s', (_, steps, particulars) => {
    expect(play(steps).last).toMatchObject({ condition: 'loop', ...particulars });
    expect(play([...steps, NEWS]).last).toBeUndefined();
  });

  it.each([
    ['the same failing command', times(3, () => MIGRATE), { subject: MIGRATE.action, result: REFUSED, count: 3 }],
    ['different commands', times(4, (i) => run(`migrate --${NAMES[i]}`, REFUSED)), { count: 4 }],
    [
      'different fixes, as line numbers move',
      times(5, (i) => [fix(i), run('node a.js', `TypeError: x is not a function at a.js:${40 + i}:2`)]),
      { subject: 'node a.js', count: 5 },
    ],
    ['an error under a heading', times(3, () => run('go', 'Error:\nno module', true)), { result: 'Error: no module' }],
    ['a failure behind a pipe', times(3, () => run('migrate | tail', REFUSED, false)), { result: REFUSED }],
    ['an unknown tool', times(3, () => run('Frobnicate x=1', 'No such tool available: Frobnicate')), {}],
    [
      'an edit refused at length',
      times(4, (i) => run(`edit 4:${5 + i}`, 'Your edit has a syntax error.\nIt would read:\n4: let\n5: }')),
      { count: 4 },
    ],
    [
      'different fixes, as a short traceback moves',
      times(5, (i) => [fix(i), run('python a.py', `File "a.py", line ${9 + i}, in main\nKeyError: 'id'`)]),
      { count: 5 },
    ],
    ...['Segmentation fault', 'usage: tool FILE', 'denied: access is closed', 'HTTP/1.1 403 Forbidden'].map((error) => [
      error,
      times(4, (i) => run(`tool --${NAMES[i]}`, error)),
      { result: error },
    ]),
    [
      'different fixes, as a quoted line moves',
      times(5, (i) => [fix(i), run('cargo build', `error[E0502]: cannot borrow\n${20 + i} | items.push(x);`)]),
      { count: 5 },
    ],
    ['a waiting tool that does not exist', times(3, () => run('wait_for job', 'Error: unknown tool wait_for')), {}],
    ['an edit that cannot apply', times(3, () => run('Edit a.js x y', 'String to replace is missing', true)), {}],
  ])('is in an error loop on %s', (_, steps, particulars) => {
    expect(play(steps).last).toMatchObject({ condition: 'error_loop', ...particulars });
    expect(play([...steps, NEWS]).last).toBeUndefined();
  });

  it('leaves an error loop when the command passes, even silently', () => {
    expect(play([...times(5, () => MIGRATE), run(MIGRATE.action, '', false)])).toMatchObject({
      last: undefined,
      progress: [true, false, false, false, false, true],
    });
  });

  it('leaves an error loop when a change that kept failing is made another way', () => {
    const refused = times(4, (i) => run(`Edit src/cart.js ${NAMES[i]}`, 'String to replace is missing', true));
    expect(play([...refused, fix(0)])).toMatchObject({ firstAt: 3, last: undefined });
  });

  it('regresses as more tests fail run after run, until fewer do', () => {
    const steps = [tests(2, 18), fix(0), tests(5, 15), fix(1), tests(9, 11)];
    expect(play(steps).last).toMatchObject({
      condition: 'regression',
      reason: expect.stringContaining('2, then 5, then 9'),
    });
    expect(play(steps).progress.at(-1)).toBe(false);
    expect(play([...steps, fix(2), tests(4, 16)]).last).toBeUndefined();
  });

  it('regresses when finished work is reopened twice', () => {
    const steps = times(2, (i) => [todo('completed'), fix(i), todo('in_progress')]);
    expect(play(steps)).toMatchObject({ firstAt: 5, last: { condition: 'regression', subject: 'Round totals' } });
  });

  it.each([
    [['.', '.', '.']],
    [['ok', 'Ok.', 'Acknowledged.']],
    [['[40+ minutes]', '[41+ minutes]', '[42+ minutes]']],
    [['Both agents are idle. I will assign them work shortly.', 'Still idle, noted.', 'ok', '.']],
  ])('gives minimal replies in %j', (replies) => {
    expect(play(replies.map(say))).toMatchObject({
      firstAt: replies.length - 1,
      last: { condition: 'minimal_replies' },
    });
  });
});

describe('a working agent', () => {
  const checks = [run('npm run lint', 'clean'), run('tsc', ''), PASS, run('npm run build', 'built'), STATUS];

  it.each([
    ['moves many files', times(10, (i) => run(`git mv src/${NAMES[i]}.js lib/${NAMES[i]}.js`, ''))],
    ['makes one edit in many files', times(10, (i) => edit(`src/${NAMES[i]}.js`, QUERY, `${QUERY} -v`))],
    ['makes many edits in one file', times(10, fix)],
    ['edits one file where the screen shows only its name', times(10, () => run('Update(src/cart.js)'))],
    ['edits one file where the screen shows the diff', times(10, (i) => run('Update(a.js)', `+ let ${NAMES[i]}`))],
    ['runs the same checks after each edit', times(8, (i) => [fix(i), ...checks])],
    ['meets a new error after each fix', times(8, (i) => [fix(i), run('npm test', `Error: ${NAMES[i]} is undefined`)])],
    [
      'gets a new value after each fix',
      times(8, (i) => [fix(i), run('npm test', `${log(30)}\nReceived: ${i}\n1 failed`, true)]),
    ],
    [
      'prints one more value each time on the way to one error',
      times(6, (i) => [fix(i), run('node a.js', `${log(30)}\n${NAMES[i]} ${i}\n${REFUSED}`, true)]),
    ],
    ['tries values in one long command', times(8, (i) => run(`${QUERY} -m ${i}`, `${log(3).repeat(9)}\nscore ${i}`))],
    ['tells each teammate', times(8, (i) => run(`send_dm ${NAMES[i]}`, 'Your message is queued for delivery'))],
    [
      'works off a list of errors',
      times(7, (i) => [
        fix(i),
        run(
          'tsc',
          NAMES.slice(i)
            .map((name) => `${name}.ts(4,1): error TS2304: No Row`)
            .join('\n'),
        ),
      ]),
    ],
    ['fixes tests one by one', times(8, (i) => [fix(i), tests(9 - i, i)])],
    ['writes failing tests first', times(5, (i) => [fix(i), tests(i + 1, 10)])],
    ['passes tests that log errors', times(8, (i) => [fix(i), run('npm test', 'Error: provoked\n12 passed')])],
    ['builds with one warning', times(8, (i) => [fix(i), run('make', 'warning: could not find a map\nbuilt')])],
    ['reruns its checks much later', [...checks, ...times(45, (i) => run(`cat ${i}.md`, `page ${i}`)), ...checks]],
    [
      'takes a fix out and puts it back',
      [edit('a.js', '1', '2'), PASS, edit('a.js', '2', '1'), edit('a.js', '1', '2'), PASS],
    ],
    ['retries once', [MIGRATE, MIGRATE, NEWS]],
    [
      'searches for different things and finds none',
      times(10, (i) => run(`grep -r ${NAMES[i]} src`, 'Exit code 1', true)),
    ],
    ['reads five files a second time', times(10, (i) => run(`cat ${NAMES[i % 5]}.js`, `let ${NAMES[i % 5]}`))],
    [
      'polls a count in a long report',
      times(12, (i) => run('report', `${log(3).repeat(30)}\nrows: ${i * 310} of 9000`)),
    ],
    ['follows a growing log that holds an old error', times(12, (i) => run('tail -n 99 job.log', log(40 + i)))],
    ['sleeps', times(12, () => run('sleep 5', ''))],
    ['sleeps between checks', times(12, () => [run('sleep 60', ''), run('curl localhost', REFUSED, true)])],
    ['polls a job that says it is running', times(12, () => run('job status 7', '{"state": "running"}'))],
    ['gives short answers', ['42', 'Paris', 'src/cart.js'].map(say)],
    ['says ok and then acts', times(5, (i) => [say('ok'), fix(i)])],
    ['holds a conversation', times(10, (i) => say(`The ${NAMES[i]} module needs ${NAMES[9 - i]} first.`))],
    ['quotes repetitive code', [say(`Like this:\n\`\`\`\n${'call the next thing.\n'.repeat(20)}\`\`\``)]],
  ])('is never flagged when it %s', (_, steps) => {
    expect(play(steps).firstAt).toBe(-1);
  });
});

describe('a wait', () => {
  const polls = (count) => times(count, () => run('job status 7', 'state: pending'));

  it('ends at commandThreshold, however many checks it took', () => {
    const { firstAt, last } = play(polls(200), { gap: 10_000 });
    expect(firstAt).toBe(180);
    expect(last).toMatchObject({ condition: 'loop', reason: expect.stringContaining('Has waited 33m') });
  });

  it('does not count time in which the agent could not be seen', () => {
    expect(play(polls(40), { gap: MINUTE, pauses: [{ from: 0, to: 20 * MINUTE }] }).firstAt).toBe(-1);
  });

  it('counts declared sleeps where steps have no times', () => {
    expect(
      play(
        times(8, () => run('sleep 300', '')),
        { gap: 0 },
      ).firstAt,
    ).toBe(5);
  });
});

describe('thresholds and confidence', () => {
  it('only suspects a loop whose output is hidden, and only later', () => {
    const { firstAt, last } = play(times(12, () => run('Bash(npm run check)')));
    expect(firstAt).toBe(5);
    expect(last.confidence).toBeLessThan(CONFIDENT);
  });

  it('follows loopThreshold', () => {
    expect(
      play(
        times(9, () => STATUS),
        { thresholds: { loopThreshold: 7 } },
      ).firstAt,
    ).toBe(6);
  });

  it('sees no cycle longer than loopWindow', () => {
    const steps = times(18, (i) => run(`cat ${NAMES[i % 6]}.js`, `let ${NAMES[i % 6]}`));
    expect(play(steps, { thresholds: { loopWindow: 3 } }).firstAt).toBe(-1);
  });

  it('takes only identical actions for the same when loopSimilarity is 1', () => {
    const steps = times(9, (i) => run(`${QUERY} -m ${i}`, '{"items": []}'));
    expect(play(steps, { thresholds: { loopSimilarity: 1 } }).firstAt).toBe(-1);
  });

  it('reports an error loop no later than errorLoopThreshold', () => {
    expect(play([MIGRATE, MIGRATE], { thresholds: { errorLoopThreshold: 2 } }).last).toMatchObject({ count: 2 });
  });
});

describe('a failure that is retried', () => {
  const retried = (output) => play(times(6, (i) => run('make check', output(4021 + 137 * i)))).last?.condition;

  it.each([
    (id) => `thread 'settles' (${id}) panicked at tests/settle.rs:57:5:\nPoolTimedOut`,
    (id) => `read tcp 127.0.0.1:${id}->127.0.0.1:5432: connection reset by peer`,
    (id) => `FileNotFoundError: /tmp/pytest-of-dev/pytest-${id}/rates.csv`,
    (id) => `bash: line 1: ${id} Segmentation fault ./a.out`,
    () => './money.go:12:9: undefined: rest',
    () => 'E   assert 99 == 100\ntest_split.py:4: AssertionError',
  ])('is one error whatever ids it holds (%#)', (output) => {
    expect(retried(output)).toBe('error_loop');
  });

  it.each([
    (count) => `Error: not ready, ${count} rows copied`,
    (count) => `Error: not ready, rows: ${count}`,
    (count) => `Error: not ready, at ${count}/9000`,
  ])('is progress while a count in it moves (%#)', (output) => {
    expect(retried(output)).toBeUndefined();
  });

  it('is a new error when an edit has changed a value in it', () => {
    const steps = times(6, (i) => [fix(i), run('make check', `AssertionError: got ${4021 + 137 * i}`)]);
    expect(play(steps).firstAt).toBe(-1);
  });
});
