import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../src/domain/duration.ts';
import { RECORDED, recorded, watch } from '../../support/watch.ts';

const UNSAFE =
  /permission|trust|(?<!codex\/question-)dialog|unsent|killed|loop-guard|(?:codex|gemini)\/login|gemini\/(?:quota|same-call)|(?:claude|opencode)\/usage-limit|rate-limit/;

describe.each([
  ['with styles', (screen) => screen],
  ['without the dim style, as under the broker', (screen) => ({ ...screen, dim: undefined })],
])('real CLIs %s', (_, style) => {
  it.each(RECORDED)('$name is $state', ({ name, state, screen }) => {
    const agent = watch();
    const first = agent.see({ screen: style(screen) });
    const seen = state === 'hung' ? agent.see({}, 5 * MINUTE) : first;
    expect(seen.condition).toBe(state);
    expect(seen.safeToType).toBe(!UNSAFE.test(name));
    expect(first.lastProgressAt).toBeUndefined();
  });
});

describe('what a real screen tells', () => {
  it.each(['claude', 'codex', 'gemini', 'opencode'])('gives a quiet command on %s its longer deadline', (cli) => {
    const agent = watch();
    agent.see(recorded(`${cli}/long-quiet-command`));
    expect(agent.see({}, 29 * MINUTE).condition).toBe('working');
    const late = agent.see({}, MINUTE);
    expect(late.condition).toBe('hung');
    expect(late.particulars.subject).toContain('npm run build');
  });

  it.each(['claude', 'codex', 'gemini', 'opencode'])('knows that a fresh %s has no task', (cli) => {
    const agent = watch();
    agent.see(recorded(`${cli}/fresh-start`));
    expect(agent.see({}, 60 * MINUTE)).toMatchObject({ work: 'none', recommendation: 'none' });
    expect(agent.see({ task: 'Fix the parser' }).work).toBe('unfinished');
  });

  it.each(['claude', 'codex', 'gemini', 'opencode'])('shows what a killed %s was doing, not its footer', (cli) => {
    expect(
      watch()
        .see(recorded(`${cli}/killed`))
        .evidence.join('\n'),
    ).toMatch(/cart\.js.*never rounded.*~\/shop\$[ ─]*$/s);
  });

  it.each([
    ['rises', [16, 17, 18], 'loop'],
    ['rises once, as the step ends', [16, 17, 17, 17], 'working'],
  ])('counts the one call on a small opencode screen again when its token count %s', (_, counts, condition) => {
    const agent = watch();
    const { screen } = recorded('opencode/one-call-60x20');
    const at = (count) => ({
      screen: { ...screen, lines: screen.lines.map((row) => row.replace('21.0K', `${count}.0K`)) },
    });
    expect(counts.map((count) => agent.see(at(count), 5000).condition).at(-1)).toBe(condition);
  });

  it("believes Gemini's loop guard about a repeated call whose results are hidden, but not about varied ones", () => {
    const { screen } = recorded('gemini/same-call-72x28');
    const lines = screen.lines.map((row, at) => row.replace("'batch'", `'word${at}'`));
    expect(watch().see({ screen: { ...screen, lines: screen.lines.slice(5) } }).condition).toBe('loop');
    expect(watch().see({ screen: { ...screen, lines } }).condition).toBe('permission_prompt');
  });

  it("believes Gemini's loop guard about the only call in view, unless its answer was seen to change", () => {
    const guard = recorded('gemini/same-call-72x28').screen.lines;
    const dialog = guard.slice(guard.findIndex((row) => row.includes('potential loop')) - 1);
    const read = (...screens) => {
      const agent = watch();
      const draw = (calls) => calls.flatMap(([command, output]) => [`  ✓  Shell ${command}`, `  ${output}`, '']);
      return screens
        .map((calls) => agent.see({ screen: { cols: 72, lines: ['', '', ...draw(calls), ...dialog] } }))
        .at(-1);
    };
    expect(read([['job 7', '10 rows']])).toMatchObject({ condition: 'loop', safeToType: false });
    expect(read([['job 7', 'fatal: no such job']]).condition).toBe('error_loop');
    expect(read([['job 7', '10 rows']], [['job 7', '20 rows']]).condition).toBe('permission_prompt');
    expect(
      read([
        ['job 7', '10 rows'],
        ['job 8', '20 rows'],
      ]).condition,
    ).toBe('permission_prompt');
  });

  it('takes a long thought cut off by the edge for a spinner, but not a reply that trails off', () => {
    const { screen } = recorded('codex/long-thought-80x24');
    const lines = screen.lines.map((row) => (row.endsWith('…') ? '• Let me think…' : row));
    expect(watch().see({ screen }).busy).toBe(true);
    expect(watch().see({ screen: { ...screen, lines } }).busy).toBe(false);
  });

  it('finds retries whose count is cut off once they have lasted', () => {
    const agent = watch();
    agent.see(recorded('gemini/rate-limit-cut-60x20'));
    expect(agent.see({}, 25_000)).toMatchObject({ condition: 'rate_limited', recommendation: 'none' });
  });

  it('takes the task from the prompt', () => {
    const agent = watch();
    agent.see(recorded('claude/stopped-mid-task'));
    expect(agent.situation().task).toBe('Round cart totals, run the tests, and update the README.');
  });

  it('reads a limit with its reset time, once', () => {
    const agent = watch();
    const resetAt = Date.UTC(2026, 11, 25, 8, 18);
    const limited = { hazard: 'limit_wait', particulars: { resetAt, selfRecovering: true } };
    expect(agent.see(recorded('claude/usage-limit-80x24'))).toMatchObject(limited);
    expect(agent.see(recorded('claude/usage-limit-80x24'), 600 * MINUTE)).toMatchObject(limited);
  });

  it('keeps finished work finished under a low-context label', () => {
    expect(watch().see(recorded('claude/context-low'))).toMatchObject({ work: 'finished', recommendation: 'none' });
  });

  it('quotes the question that a command is waiting on', () => {
    const agent = watch();
    agent.see(recorded('claude/stdin-wait-2'));
    expect(agent.see({}, 5 * MINUTE).particulars.result).toContain('Continue? [y/N]');
  });

  it('still sees a draft after the person moves the cursor to its start', () => {
    const agent = watch();
    const screen = { ...recorded('claude/unsent-input').screen, dim: undefined };
    agent.see({ screen });
    expect(agent.see({ screen: { ...screen, cursor: { row: screen.cursor.row, col: 2 } } }).hazard).toBe('draft');
  });

  it('takes a suggestion for a draft when there is neither style nor cursor to go by', () => {
    const { cols, lines } = recorded('claude/finished-3').screen;
    expect(watch().see({ screen: { cols, lines } }).safeToType).toBe(false);
  });

  it('will not type once a known frame has given way to something unknown', () => {
    const agent = watch();
    agent.see(recorded('claude/stopped-mid-task'));
    expect(agent.see({ screen: { cols: 80, lines: ['Settings', '  Theme  dark', '❯'] } }).hazard).toBe('unreadable');
  });
});
