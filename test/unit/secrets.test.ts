import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { derive, seal, tokensMatch, unseal } from '../../src/secrets.ts';

describe('tokens', () => {
  it('match only when equal and not empty', () => {
    expect(tokensMatch('abc', 'abc')).toBe(true);
    expect(tokensMatch('abc', 'abcd')).toBe(false);
    expect(tokensMatch('', '')).toBe(false);
    expect(tokensMatch(undefined, undefined)).toBe(false);
  });

  it('are derived differently for parts that only join alike', () => {
    expect(derive('secret', 'ab', 'c')).not.toBe(derive('secret', 'a', 'bc'));
  });
});

describe('sealing', () => {
  it('opens with the same secret and with no other', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => {
        const sealed = seal('one', text);
        expect([unseal('one', sealed), unseal('two', sealed)]).toEqual([text, undefined]);
      }),
      { seed: 1 },
    );
  });

  it('never gives the same text twice', () => {
    expect(seal('one', 'key')).not.toBe(seal('one', 'key'));
  });

  it('refuses what was changed, cut or never sealed', () => {
    const sealed = seal('one', 'a relay key');
    const changed = `${sealed.slice(0, 22)}${sealed[22] === 'A' ? 'B' : 'A'}${sealed.slice(23)}`;
    for (const text of [changed, sealed.slice(0, -4), 'v1.', '', '{}']) expect(unseal('one', text)).toBeUndefined();
  });
});
