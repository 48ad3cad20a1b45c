import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDuration } from '../../../src/config/duration.ts';
import { analysisSchema } from '../../../src/domain/analysis.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { agentEventSchema } from '../../../src/domain/observation.ts';
import { splitWords } from '../../../src/http/slack/words.ts';
import { readEventRecording } from '../../../src/reading/recording.ts';
import { renderScreen } from '../../../src/reading/terminal/render.ts';
import { claude, prompt, watch } from '../../support/watch.ts';
import { finishes } from './support.ts';

const MIB = 1024 * 1024;

describe('a duration', () => {
  it('is the sum of its parts', () => {
    const units = Object.entries({ ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY });
    const part = fc.tuple(fc.integer({ min: 1, max: 500 }), fc.constantFrom(...units));
    const adds = fc.property(fc.array(part, { minLength: 1, maxLength: 5 }), fc.constantFrom('', ' '), (parts, gap) => {
      const text = parts.map(([count, [unit]]) => count + unit).join(gap);
      expect(parseDuration(text)).toEqual({ ms: parts.reduce((sum, [count, [, ms]]) => sum + count * ms, 0) });
    });
    fc.assert(adds, { seed: 1, numRuns: 300 });
  });

  it('is whole milliseconds within bounds, or an error, for any text or number', () => {
    const near = fc.string({ unit: fc.constantFrom(...'0019.. -+emsShd'), maxLength: 12 });
    const sound = fc.property(fc.oneof(near, fc.string({ unit: 'binary' }), fc.double()), (value) => {
      const parsed = parseDuration(value);
      return 'error' in parsed || (Number.isInteger(parsed.ms) && parsed.ms > 0 && parsed.ms <= 3650 * DAY);
    });
    fc.assert(sound, { seed: 1, numRuns: 3000 });
  });

  it('is refused when it is long and repetitive', () => {
    finishes(MIB, 20, (text) => expect(parseDuration(`x${text}x`)).toHaveProperty('error'));
  });
});

describe('a terminal', () => {
  it('keeps its size through any escape sequences', async () => {
    const count = fc.constantFrom(
      '',
      '0',
      '1',
      '7',
      '999',
      '2147483647',
      '?1049',
      '?47',
      '2;5',
      '38;5;300',
      '8;500;500',
    );
    const sequence = fc.tuple(count, fc.constantFrom(...'@ABCDGHJKLMPSTXbdhlmrt')).map(([n, end]) => `\x1b[${n}${end}`);
    const other = fc.constantFrom('\x1b', '\x1b]0;', '\x1bP', '\x1bc', '\x07', '\r\n', '\b', '\t', '日本', '\ud83d');
    const output = fc.array(fc.oneof(sequence, other, fc.string({ unit: 'binary' })), { maxLength: 40, size: 'max' });
    const keepsSize = fc.asyncProperty(output, async (pieces) => {
      const screen = await renderScreen(pieces.join(''), { cols: 40, rows: 10 });
      expect([screen.cols, screen.lines.length]).toEqual([40, 10]);
      analysisSchema.parse(watch().see({ screen }).analysis);
    });
    await fc.assert(keepsSize, { seed: 1, numRuns: 100 });
  });

  it.each([
    ['a log', (text) => ({ logTail: [text, text] })],
    ['a screen', (text) => ({ screen: { cols: 80, lines: [text, text] } })],
    ['a CLI', (text) => claude([prompt('Go'), [`● Bash(${text})`, `  ⎿  ${text}`], `● ${text}`], { footer: text })],
  ])('is read when it is %s of long, repetitive lines', (_, seen) => {
    finishes(MIB / 2, 40, (text) => analysisSchema.parse(watch().see(seen(text)).analysis));
  });
});

describe('a hook or a transcript', () => {
  const folder = new URL('../../fixtures/agent-events/', import.meta.url);
  const FREE_TEXT =
    /^(text|content|command|input|prompt|stdout|output|llmContent|tool_response|last_assistant_message)$/;

  it.each(readdirSync(folder).filter((name) => name.includes('finished')))(
    'like %s is read when one record holds long, repetitive texts',
    (name) => {
      const lines = readFileSync(new URL(name, folder), 'utf8').trim().split('\n');
      const wordy = lines.filter((line) => lengthen(line, '') !== lengthen(line, 'x'));
      let turn = 0;
      finishes(MIB / 2, Math.max(wordy.length, 20), (text) => {
        const chosen = wordy[turn++ % wordy.length];
        const recording = lines.map((line) => (line === chosen ? lengthen(line, text) : line)).join('\n');
        for (const event of readEventRecording(recording).events) {
          expect(JSON.stringify(agentEventSchema.parse(event)).length).toBeLessThan(
            event.kind === 'prompt' ? 700_000 : 30_000,
          );
        }
      });
    },
  );

  function lengthen(line: string, text: string) {
    const replace = (key, value) => (typeof value === 'string' && FREE_TEXT.test(key) ? text : value);
    return JSON.stringify(JSON.parse(line), replace);
  }
});

it('splits a long, repetitive Slack command into words that are in it', () => {
  finishes(4000, 100, (text) => {
    expect(splitWords(text).filter((word) => !word.onward.includes(word.text))).toEqual([]);
  });
});
