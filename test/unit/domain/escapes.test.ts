import { expect, test } from 'vitest';
import { stripEscapes } from '../../../src/domain/escapes.ts';

test.for([
  ['colours', '\x1b[1;31mFAIL\x1b[0m a', 'FAIL a'],
  ['cursor moves and modes', '\x1b[?25l\x1b[2K\x1b[1Gdone\x1b(B', 'done'],
  ['a window title', '\x1b]0;npm run build\x07ok', 'ok'],
  ['a link', '\x1b]8;;https://example.com/a\x07docs\x1b]8;;\x07', 'docs'],
  ['control characters, but not layout', '\ufeffa\x00\x07\tb\r\nc', 'a\tb\nc'],
  ['nothing of plain text', 'items[0m] = "[31m"', 'items[0m] = "[31m"'],
])('strips %s', ([, raw, plain]) => {
  expect(stripEscapes(raw!)).toBe(plain);
});
