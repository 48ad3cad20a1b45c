import fc from 'fast-check';
import { expect, it } from 'vitest';
import { overlapLength } from '../../../src/reading/overlap.ts';
import { renderScreen } from '../../../src/reading/terminal/render.ts';

it('renders patched cells, wide letters and styles', async () => {
  const screen = await renderScreen('Thinkong\u001b[6Gi\r\n日本 \u001b[2mdim\u001b[0m', { cols: 20, rows: 2 });
  expect(screen).toMatchObject({ lines: ['Thinking', '日本 dim'], dim: [[1, 3, 6]], cursor: { row: 1, col: 8 } });
});

it('bounds a made-up size', async () => {
  expect(await renderScreen('x', { cols: 1e9, rows: Number.NaN })).toMatchObject({ cols: 1000, lines: ['x', ''] });
});

it('joins windows onto scrolling output with nothing lost or counted twice', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), fc.array(fc.nat(30)), (height, bursts) => {
      const [printed, read] = [[], []];
      let previous = [];
      for (const burst of bursts) {
        for (let i = 0; i < Math.min(burst, height); i++) printed.push(printed.length);
        const current = printed.slice(-height);
        read.push(...current.slice(overlapLength(previous, current)));
        previous = current;
      }
      expect(read).toEqual(printed);
    }),
    { seed: 3 },
  );
});

it('sees one more of a repeated item, and is not misled by one that recurs', () => {
  expect(overlapLength([7, 7], [7, 7, 7])).toBe(2);
  expect(overlapLength([1, 7], [2, 7])).toBe(0);
});

it('allows for a top item that is cut or pinned, but not for one that belongs to a cycle', () => {
  expect(overlapLength([5, 1, 2], [9, 1, 2, 1])).toBe(3);
  expect(overlapLength([5, 1, 2], [2, 1, 2, 1])).toBe(1);
});
