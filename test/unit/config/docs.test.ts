import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeLadder } from '../../../src/check/configuration.ts';
import { nearest } from '../../../src/config/issues.ts';
import { checkWithoutSecrets, parseConfig } from '../../../src/config/parse.ts';
import { configSchema, relaySchema } from '../../../src/config/schema.ts';
import { DryRun } from '../../../src/engine/dry-run.ts';

const read = (path) => readFileSync(path, 'utf8');
const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith('.md') && existsSync(path),
);

/** A JSON block is taken for a configuration when its first key is one of the configuration's, or a slip for one. */
function examplesIn(page) {
  const blocks = [...read(page).matchAll(/^ *```jsonc?\n([\s\S]*?)^ *```/gm)].map(([, text]) => text);
  return blocks.filter((text) => {
    const key = /^\s*\{\s*(?:\/\/.*\s*)*"(\w+)"/.exec(text)?.[1] ?? '';
    const known = nearest(key, Object.keys(configSchema.shape));
    return known !== undefined && Math.abs(known.length - key.length) <= 1;
  });
}

const examples = pages.flatMap((page) => examplesIn(page).map((text, index) => [`${page} #${index + 1}`, text]));

test.each([['the example file', read('progress-tracker.example.json')], ...examples])('%s is valid', (_, text) => {
  expect(() => checkWithoutSecrets(text)).not.toThrow();
});

test('the eager example reminds at 2 minutes and restarts at 10', () => {
  const eager = examplesIn('docs/configuration.md').find((text) => text.includes('"idleThreshold": "2m"'));
  const config = parseConfig(eager, {});
  expect(describeLadder(config).detail).toMatch(/reminded at 2m, .* alerted at 5m, .* restarted at 10m$/);

  const dryRun = new DryRun(config);
  const stalled = { name: 'Ada', process: 'running', task: 'Fix the parser', logTail: ['Opened parser.ts'] };
  const start = Date.UTC(2030, 0, 1);
  const firstAtMinute = {};
  for (let minute = 0; minute <= 11; minute += 0.5) {
    for (const { type } of dryRun.step(stalled, start + minute * 60_000).actions) firstAtMinute[type] ??= minute;
  }
  expect(firstAtMinute).toEqual({ remind: 2, escalate: 5, restart: 10 });
});

test('every key is in the reference', () => {
  const agent = relaySchema.shape.agents.unwrap().valueType;
  const schemas = [configSchema, relaySchema, agent, agent.shape.spawn.unwrap(), configSchema.shape.llm.unwrap()];
  const page = read('docs/configuration.md');
  const keys = schemas.flatMap((schema) => Object.keys(schema.shape));
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
