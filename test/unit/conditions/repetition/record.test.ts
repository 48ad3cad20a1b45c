import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { failingTests, recentErrors, recentSteps } from '../../../../src/conditions/repetition/index.ts';
import { maskVolatile } from '../../../../src/domain/mask.ts';
import { edit, play, run, say, times } from './support.ts';

describe('maskVolatile', () => {
  it.each([
    ['2026-12-25T06:05:35.102Z done', '# done'],
    ['at 9:41 pm, after 1m 20s (312 ms)', 'at #, after # (#)'],
    ['pid 4121, attempt 3, sshd[77]: hello', 'pid #, attempt #, sshd[#]: hello'],
    ['<Cart at 0x7f3a9c1e5b70> 123e4567-e89b-12d3-a456-426614174000', '<Cart at #> #'],
    ['1798178170.830 1798178170830123456 20261229_021443 [29/Dec/2026:02:14:43]', '# # # [#]'],
    ['/tmp/tmpk3j2h1ab/a.py at 4.2 MB/s', '/tmp/#/a.py at #'],
  ])('masks %s', (text, masked) => {
    expect(maskVolatile(text)).toBe(masked);
  });

  it.each(['9 failed, 2 passed', '3100/12000 rows (25%)', 'src/cart.js:41:22', 'version 1.2.3', '12345678 rows'])(
    'keeps %s',
    (text) => {
      expect(maskVolatile(text)).toBe(text);
    },
  );
});

describe('the window', () => {
  it('calls new results and new changes progress, but not repeats or talk', () => {
    const steps = [
      run('ls', 'a.js'),
      run('ls', 'a.js'),
      say('On it.'),
      edit('a.js', 'x', 'y'),
      run('ls', 'a.js b.js'),
      {},
    ];
    expect(play(steps).progress).toEqual([true, false, false, true, true, false]);
  });

  it.each([
    ['==== 3 failed, 68 passed in 2.84s ====', '3 failed, 68 passed in 2.84s'],
    ['Test Files  1 failed (2)\n  Tests  2 failed | 73 passed (75)\nDuration 3s', 'Tests 2 failed | 73 passed (75)'],
    ['# pass 4\n# fail 1\n# skipped 0', '# fail 1'],
    ['Tests run: 9, Failures: 2, Errors: 0', 'Tests run: 9, Failures: 2, Errors: 0'],
    ['test result: ok. 8 passed; 0 failed', undefined],
  ])('reads the test summary in %j', (output, summary) => {
    expect(failingTests(play([run('test', '5 failed'), run('test', output)]).window)).toBe(summary);
  });

  it('lists distinct errors, and not those in code that was only read', () => {
    const steps = [
      run('cat a.js', 'try {\n  log("TypeError: oops")\n}'),
      ...times(2, () => run('node a.js', 'a.js:3\nReferenceError: b is not defined\n    at a.js:3:1')),
      run('tsc', 'Found 0 errors.'),
    ];
    expect(recentErrors(play(steps).window)).toEqual(['ReferenceError: b is not defined']);
  });

  it('stays small however much it is given', () => {
    const words = (i) => times(900, (n) => `w${i}x${n}`).join(' ');
    const steps = times(90, (i) => ({
      say: words(i),
      action: `cp a${i}.js ${words(i)}`,
      output: `Error: ${words(-i)}`,
    }));
    const { window } = play(steps);
    expect(recentSteps(window)).toHaveLength(5);
    expect(JSON.stringify(window).length).toBeLessThan(13_000);
  });

  it('takes any steps, and its findings are well formed', () => {
    const text = fc.option(
      fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('ok', 'sleep 9', 'Error: x', '2 failed', 'Edit a.js')),
      { nil: undefined },
    );
    const step = fc.record({
      say: text,
      action: text,
      output: text,
      failed: fc.option(fc.boolean(), { nil: undefined }),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 3 }), fc.nat(12), (lap, laps) => {
        const { last } = play(times(laps, () => lap));
        if (last) expect(last.confidence >= 50 && last.confidence <= 95 && last.count >= 2).toBe(true);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
