import { clockAt } from '../../src/domain/clock.ts';
import type { Observation } from '../../src/domain/observation.ts';
import { DEFAULT_THRESHOLDS } from '../../src/domain/thresholds.ts';
import { perceive } from '../../src/engine/perceive.ts';
import type { AgentRecord } from '../../src/record/record.ts';

type Seen = Partial<Observation>;

const WARM_UP = 300;
const ROUNDS = 1000;
const RULE = '─'.repeat(120);
const HOSTILE = [
  ' ',
  'a',
  '1',
  '(',
  '[',
  '1s ',
  '❯ ',
  '─',
  'Error: ',
  'a.b/',
  '[Progress Tracker]',
  '<system-reminder>',
  '. ',
];

const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));
const testOutput = (n: number): string[] => [
  `test/unit_${n}.test.ts: 12 passed, ${n % 3} failed in 1.${n % 10}s`,
  `  at check (src/unit_${n}.ts:${n % 90}:7)`,
];

function stepsFrom(first: number, count: number): Seen {
  const step = (n: number): { action: string; output: string } => ({
    action: `npm test -- unit_${n}`,
    output: testOutput(n).join('\n'),
  });
  return { events: times(count, (index) => ({ kind: 'result', step: step(first + index) })) };
}

function logFrom(first: number): Seen {
  return { logTail: times(50, (index) => testOutput(first + index)).flat() };
}

function screenOf(rows: string[], cols = 120): Seen {
  return {
    screen: { cols, lines: [...rows, '✻ Baking… (33s · ↓ 734 tokens)', RULE, '❯', RULE, '  ⏵⏵ esc to interrupt'] },
  };
}

function screenFrom(first: number): Seen {
  const call = (n: number): string[] => [
    `● Bash(npm test -- unit_${n})`,
    ...testOutput(n).map((line, i) => `  ${i ? ' ' : '⎿'}  ${line}`),
    '',
  ];
  return screenOf(times(24, (index) => call(first + index)).flat());
}

/** The lesser of clock time and CPU time: other programs inflate the first, and background threads the second. */
function timed(memory: AgentRecord | undefined, seen: Seen, round: number): { memory: AgentRecord; ms: number } {
  const context = { clock: clockAt(1e12 + round * 30_000), thresholds: DEFAULT_THRESHOLDS, sent: [] };
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = perceive(memory, { name: 'agent', process: 'running', ...seen }, context);
  const { user, system } = process.cpuUsage(cpu);
  return { memory: result.record, ms: Math.min(performance.now() - start, (user + system) / 1000) };
}

function measure(label: string, seenAt: (round: number) => Seen, remembers: boolean): string {
  let memory: AgentRecord | undefined;
  const results = times(WARM_UP + ROUNDS, (round) => {
    const result = timed(remembers ? memory : undefined, seenAt(round), round);
    memory = result.memory;
    return result.ms;
  });
  const sorted = results.slice(WARM_UP).sort((a, b) => a - b);
  const at = (share: number): string => (sorted[Math.floor(share * ROUNDS)] ?? 0).toFixed(2);
  return `  ${label.padEnd(54)}p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, ${(JSON.stringify(memory).length / 1000).toFixed(0)} kB kept`;
}

/** The slowest of the hostile patterns, as a log, and as a reply and calls on a screen. */
function worstAt(width: number): string {
  const results = HOSTILE.flatMap((unit) => {
    const rows = times(100, (index) => `${unit.repeat(width / unit.length)}${index}`);
    const views = [
      { logTail: rows },
      screenOf(['● Reply', ...rows.map((row) => `  ${row}`)], width),
      screenOf(
        rows.map((row) => `● Bash(${row}`),
        width,
      ),
    ];
    return views.map((seen) => Math.min(...times(3, (round) => timed(undefined, seen, round).ms)));
  });
  return `${width}: ${Math.max(...results).toFixed(1)} ms`;
}

export function report(): string {
  return [
    'Time to analyze one agent:',
    measure(
      'a tick: 100 log lines and 40 steps, 10 and 5 new',
      (n) => ({ ...logFrom(5 * n), ...stepsFrom(5 * n, 5) }),
      true,
    ),
    measure('a tick: a 100-row screen with 5 new calls', (n) => screenFrom(5 * n), true),
    measure(
      'a first sighting: 100 log lines and 40 steps, all new',
      (n) => ({ ...logFrom(n), ...stepsFrom(n, 40) }),
      false,
    ),
    `  100 hostile lines at worst, by their length: ${[100, 1000, 10_000, 100_000].map(worstAt).join(', ')}`,
  ].join('\n');
}
