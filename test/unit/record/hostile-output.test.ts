import fc from 'fast-check';
import { expect, it } from 'vitest';
import { analysisSchema } from '../../../src/domain/analysis.ts';
import { situationSchema } from '../../../src/domain/situation.ts';
import { claude, prompt, RECORDED, terminal, watch } from '../../support/watch.ts';

const SECRET = `sk-ant-api03-${'Zq9x'.repeat(22)}`;
const rows = [...new Set(RECORDED.flatMap(({ screen }) => screen.lines))];
const fragments = [
  '[Progress Tracker]',
  '(ref abcde)',
  '<system-reminder>',
  '{"level":99,"time":-1}',
  '{"__proto__":1}',
  'resets 99:99pm (No/Where)',
];
const line = fc.oneof(fc.constantFrom(...rows), fc.constantFrom(...fragments), fc.string({ unit: 'binary' }));

it('reads any mixture of real rows and noise', () => {
  const view = fc
    .array(line, { maxLength: 40 })
    .chain((lines) => fc.constantFrom({ screen: { cols: 80, lines } }, { logTail: lines }, { newLogLines: lines }));
  fc.assert(
    fc.property(fc.array(view, { maxLength: 4 }), (views) => {
      const agent = watch();
      for (const seen of [...views, {}]) analysisSchema.parse(agent.see(seen, 200_000).analysis);
      situationSchema.parse(agent.situation());
    }),
    { seed: 7, numRuns: 200 },
  );
});

it('never finds a dialog safe, however short the screen', () => {
  // The 13-row dialog has already lost its choices, and without its title nothing of it would be left.
  const dialogs = RECORDED.filter(({ state, screen }) => state === 'permission_prompt' && screen.lines.length > 13);
  for (const { name, screen } of dialogs) {
    const lines = screen.lines.slice(0, screen.lines.findLastIndex(Boolean) + 1);
    for (let height = 8; height <= lines.length; height++) {
      expect(
        watch().see({ screen: { cols: screen.cols, lines: lines.slice(-height) } }).safeToType,
        `${name} ${height}`,
      ).toBe(false);
    }
  }
});

it.each([
  ['a terminal', terminal(`Error: bad key ${SECRET}\n> ${SECRET}`, 50)],
  ['a log', { logTail: Array(4).fill(`Error: bad key ${SECRET}`) }],
  [
    'a CLI',
    claude([prompt(`use ${SECRET}`), ['● Bash(env)', `  ⎿  ${SECRET.slice(0, 75)}`, `     ${SECRET.slice(75)}`]]),
  ],
  [
    'the source',
    { task: `use ${SECRET}`, continuityNote: SECRET, messages: [{ from: 'a', to: 'Dev', text: SECRET, at: 1 }] },
  ],
])('keeps no part of a secret from %s', (_, seen) => {
  const agent = watch();
  const assessment = agent.see(seen);
  expect(JSON.stringify([assessment, agent.record])).not.toContain('Zq9xZq9x');
});

it('keeps a bounded memory of an agent that never stops', () => {
  const agent = watch();
  const sizes = Array.from({ length: 60 }, (_, tick) => {
    agent.see(
      { newLogLines: Array.from({ length: 50 }, (_, i) => `wrote part ${tick}-${i} ${'long '.repeat(500)}`) },
      1000,
    );
    return JSON.stringify(agent.record).length;
  });
  expect(Math.max(...sizes)).toBeLessThan(30_000);
});
