import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { OperationError } from '../../../src/domain/operation-error.ts';
import { changeSettings, checkSettings, viewOf } from '../../../src/operations/relay-settings.ts';

const before = {
  id: 'main',
  url: 'https://one.example',
  apiKey: 'old-key',
  headers: { 'X-Access': 'old-header' },
  lead: 'Lead',
  agents: { Web: { task: 'Build it' } },
};

describe('changing a relay', () => {
  it('merges objects and removes what is null', () => {
    const after = changeSettings(before, { lead: null, agents: { Api: { task: 'Serve it' } } }, 'merge');
    expect(after).toEqual({ ...before, lead: undefined, agents: { ...before.agents, Api: { task: 'Serve it' } } });
  });

  it('keeps only the secrets through a replacement', () => {
    const after = changeSettings(before, { url: 'https://one.example/' }, 'replace');
    expect(after).toEqual({ id: 'main', url: 'https://one.example/', apiKey: 'old-key', headers: before.headers });
  });

  it('takes back what it showed, unchanged', () => {
    const shown = JSON.parse(JSON.stringify(viewOf(checkSettings(before), 'api', before)));
    expect(JSON.stringify(shown)).not.toMatch(/old-key|old-header/);
    expect(changeSettings(before, shown, 'replace')).toEqual(before);
  });

  it.each(['merge', 'replace'] as const)('sends no stored secret to a new address (%s)', (how) => {
    const url = 'https://two.example';
    expect(() => changeSettings(before, { url }, how)).toThrow('Send apiKey and headers.X-Access again');
    expect(() => changeSettings(before, { url, apiKey: 'new', headers: {} }, how)).toThrow('headers.X-Access');
    const after = changeSettings(before, { url, apiKey: 'new', headers: null }, how);
    expect(JSON.stringify(after)).not.toMatch(/old-key|old-header/);
  });

  it("does not send a dialling host's key to an address either", () => {
    const change = { url: 'https://two.example' };
    expect(() => changeSettings({ id: 'laptop', apiKey: 'key' }, change, 'merge')).toThrow('Send apiKey again');
  });

  it('keeps its id', () => {
    expect(() => changeSettings(before, { id: 'other' }, 'merge')).toThrow('cannot change');
  });

  it('meets any JSON with valid settings or a refusal', () => {
    const key = fc.constantFrom('id', 'url', 'apiKey', 'headers', 'agents', 'type', '__proto__', 'constructor');
    fc.assert(
      fc.property(fc.dictionary(key, fc.jsonValue()), (change) => {
        try {
          expect(checkSettings(changeSettings(before, change, 'merge')).id).toBe('main');
        } catch (error) {
          expect(error).toBeInstanceOf(OperationError);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
