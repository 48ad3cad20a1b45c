import { runInNewContext } from 'node:vm';
import fc from 'fast-check';

/** Only catches a hang: linear work on these inputs takes under a second, and a pattern that backtracks takes minutes. */
const PATIENCE_MS = 30_000;

const PIECES = [
  ...' \t\r\n.,:;=/\\-_#*@"\'`“<>()[]{}$?!01aA─│❯●⎿…\0\ud83d',
  ...[
    '\x1b[',
    '\x1b]',
    '1m',
    '1.',
    '12:',
    'a ',
    'Error: ',
    'token=',
    'Bearer ',
    'sk-',
    'eyJ',
    'http://',
    '-----BEGIN ',
  ],
  ...['<system-reminder>', '[Progress Tracker] ', '(ref ', 'Exit code: ', 'resets ', '*** Update File: ', '&amp;'],
];

/** Text on which patterns backtrack: a short run over and over, and then an end that does not fit. */
function repetitive(length: number) {
  const piece = fc.constantFrom(...PIECES);
  const run = fc.array(piece, { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join(''));
  return fc.record({ start: piece, run, end: piece }).map(({ start, run, end }) => ({
    start,
    run,
    end,
    toString: () => start + run.repeat(Math.floor((length - start.length - end.length) / run.length)) + end,
  }));
}

/** Fails on input that hangs `read`, which the test runner could not interrupt. */
export function finishes(length: number, numRuns: number, read: (text: string) => unknown) {
  const property = fc.property(repetitive(length), (input) => {
    runInNewContext('work()', { work: () => read(String(input)) }, { timeout: PATIENCE_MS });
  });
  fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
}
