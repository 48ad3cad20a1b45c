import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../../cli/config-file.ts';
import { loadConfig } from '../../../src/config/load.ts';
import { ConfigError, checkWithoutSecrets, parseConfig } from '../../../src/config/parse.ts';

const FULL = `{
  "relayServers": [{ "id": "main", "name": "Büro box", "url": "https://relay.example.com/", "apiKey": "\${RELAY_KEY}",
                     "type": "agent-relay", "headers": {}, "lead": "Lead",
                     "agents": { "Frontend": { "spawn": { "cli": "claude", "args": [], "cwd": "/app", "task": "Fix // it" } } } }],
  "mode": "act",                   // or "observe"
  "pollInterval": "30s",           /* down to "1s" */
  "idleThreshold": "5m", "escalationThreshold": "10m", "responseTimeout": "10m", "recoveryWindow": "2m",
  "hungThreshold": "5m", "commandThreshold": "1h30m", "heartbeatStale": 300000,
  "errorLoopThreshold": 5, "loopThreshold": 3, "loopWindow": 10, "loopSimilarity": 0.9,
  "contextLowPercent": 10, "memoryLimitMb": 8192,
  "reminderBackoff": ["5m", "10m", "30m", "1h",],
  "autoRestart": false, "restartMaxAttempts": 3,
  "alerting": { "enabled": true, "channel": "webhook", "webhookUrl": "https://hooks.example.com/a/" },
  "llm": { "provider": "claude", "model": "m", "apiKey": "\${ANTHROPIC_API_KEY}", "baseUrl": "https://llm.example.com" },
}`;
const SECRETS = { RELAY_KEY: 'relay-key', ANTHROPIC_API_KEY: 'model-key' };

const parse = (config, variables = {}) =>
  parseConfig(typeof config === 'string' ? config : JSON.stringify(config), variables);

function errorOf(config, variables = {}) {
  try {
    parse(config, variables);
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError);
    return error.message;
  }
  throw new Error('The configuration was accepted');
}

const withRelay = (fields) => ({ relayServers: [{ id: 'a', ...fields }] });

describe('a file as people save it', () => {
  test('is read with its comments, trailing commas and trailing slashes', () => {
    expect(parse(FULL, SECRETS)).toMatchObject({
      relayServers: [
        {
          name: 'Büro box',
          url: 'https://relay.example.com',
          apiKey: 'relay-key',
          agents: { Frontend: { spawn: { task: 'Fix // it' } } },
        },
      ],
      commandThreshold: 5_400_000,
      alerting: [{ webhookUrl: 'https://hooks.example.com/a/' }],
      llm: { apiKey: 'model-key' },
    });
  });

  test.each([
    ['a byte order mark', Buffer.from(`\ufeff${FULL}`)],
    ['CRLF', Buffer.from(FULL.replaceAll('\n', '\r\n'))],
    ['CR alone', Buffer.from(FULL.replaceAll('\n', '\r'))],
    ['no-break spaces for indentation', Buffer.from(FULL.replace(/^ {2}/gm, '\u00a0\u00a0'))],
    ['UTF-16LE', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
    ['UTF-16LE with no mark', Buffer.from(FULL, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${FULL}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(FULL, 'latin1')],
  ])('means the same with %s', (_, bytes) => {
    expect(parse(decodeText(bytes), SECRETS)).toEqual(parse(FULL, SECRETS));
  });
});

describe('a mistake', () => {
  test.each([
    [{ idleTreshold: '5m' }, 'idleTreshold: unknown key; did you mean "idleThreshold"?'],
    [{ poll_interval: '5s' }, 'did you mean "pollInterval"?'],
    [{ relays: [] }, 'did you mean "relayServers"?'],
    [withRelay({ apikey: 'k' }), 'relayServers[0].apikey: unknown key; did you mean "apiKey"?'],
    [
      withRelay({ agents: { 'W *': { spawn: { cli: 'c', arg: [] } } } }),
      '["W *"].spawn.arg: unknown key; did you mean "args"?',
    ],
    [{ alerting: { webhookURL: 'https://a.example' } }, 'alerting.webhookURL: unknown key; did you mean "webhookUrl"?'],
    [{ alerting: [{ enabled: false }, { webhookUrl: 'a.example' }] }, 'alerting[1].webhookUrl: expected a URL'],
    [{ advice: [{ text: 'a', mach: 'b' }] }, 'advice[0].mach: unknown key; did you mean "match"?'],
    [{ advice: [5] }, 'advice[0]: expected string or object'],
    [{ llm: { colour: 1 } }, 'llm.colour: unknown key; expected one of provider, model'],
    [{ idleThreshold: 300 }, 'idleThreshold: 300 is ambiguous'],
    [{ idleThreshold: true }, 'idleThreshold: expected a duration'],
    [{ autoRestart: 'yes' }, 'autoRestart: expected boolean, received string'],
    [{ mode: 'watch' }, 'mode: expected one of "act"|"observe"'],
    [{ relayServers: [{}] }, 'relayServers[0].id: missing; expected string'],
    [{ relayServers: [{ id: 'a' }, { id: 'a' }] }, 'relayServers[1].id: relayServers[0] has this id too'],
    [withRelay({ type: 'agent-relay' }), 'relayServers[0].url: missing'],
    [withRelay({ type: 'push', url: 'https://a.example' }), 'never polled'],
    [withRelay({ url: 'https://a.example/?key=1' }), 'without a password, query or fragment'],
    [withRelay({ headers: { 'X Key': 'v' } }), 'headers["X Key"]: expected an HTTP header name'],
    [withRelay({ apiKey: 'a\nb' }), 'relayServers[0].apiKey: expected plain ASCII on one line'],
    ['{\n"mode": "act",\n"mode": "observe"}', 'mode: this key is given twice'],
    ['{"relayServers": [{"id": "a", "agents": {"__proto__": {}}}]}', 'cannot be used as a key'],
    ['{\r\n  "mode": "act"\r\n  "autoRestart": true\r\n}', 'line 3, column 3: expected a comma'],
    ['{“mode”: "act"}', 'straight double quotes'],
    ['{"advice": ["C:\\work"]}', 'a backslash in a string must be doubled'],
    ['// nothing', 'the configuration is empty'],
    ['[]', 'expected object, received array'],
    ['null', 'expected object, received null'],
  ])('in %j is named', (config, message) => {
    expect(errorOf(config)).toContain(message);
  });

  test('does not hide the others, and each has its line', () => {
    expect(errorOf('{\n"mode": 1,\n"watchdogUrl": "${PING}",\n"lm": {}\n}').split('\n')).toEqual([
      expect.stringMatching(/^mode: .*\(line 2\)$/),
      expect.stringMatching(/^lm: .*"llm".*\(line 4\)$/),
      expect.stringMatching(/^watchdogUrl: PING is not set.*\(line 3\)$/),
    ]);
  });

  test.each(['['.repeat(100_000), '{"a":'.repeat(100_000), `[${'[}'.repeat(100_000)}`, `{${'"a":{]'.repeat(100_000)}`])(
    'of deep nesting does not overflow the stack (%#)',
    (text) => {
      expect(errorOf(text)).toMatch(/nested|line 1/);
    },
  );

  test('of any kind is a ConfigError', () => {
    const edits = fc.tuple(fc.nat(FULL.length), fc.nat(30), fc.oneof(fc.string(), fc.json({ maxDepth: 2 })));
    const damaged = edits.map(([at, cut, text]) => FULL.slice(0, at) + text + FULL.slice(at + cut));
    const keys = fc.constantFrom('alerting', 'llm', 'relayServers', 'advice', 'constructor');
    const odd = fc.dictionary(keys, fc.jsonValue()).map((value) => JSON.stringify(value));
    const survives = fc.property(fc.oneof(damaged, odd, fc.string({ unit: 'binary' })), (text) => {
      try {
        parseConfig(text, SECRETS);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigError);
      }
    });
    fc.assert(survives, { seed: 1, numRuns: 2000 });
  });
});

describe('a reference', () => {
  test('is filled inside a string, once, without its trailing newline', () => {
    const config = parse(withRelay({ headers: { Authorization: 'Bearer ${A}' } }), { A: '$&"${B}\n', B: 'no' });
    expect(config.relayServers[0].headers).toEqual({ Authorization: 'Bearer $&"${B}' });
  });

  test('stays text with a doubled dollar sign, or in a comment', () => {
    expect(parse('{"advice": ["cd $${HOME}"]} // ${UNSET}').advice).toEqual([{ text: 'cd ${HOME}' }]);
  });

  test.each([{}, { KEY: '' }, { KEY: { binding: true } }])('must be set (%j)', (variables) => {
    expect(errorOf(withRelay({ apiKey: '${KEY}' }), variables)).toMatch(/^relayServers\[0]\.apiKey: KEY is not set/);
  });

  test("may be unset for the model's key and in a disabled channel", () => {
    const config = parse({ llm: { apiKey: '${KEY}' }, alerting: { enabled: false, webhookUrl: '${HOOK}' } });
    expect(config.llm.apiKey).toBeUndefined();
    expect(config.alerting).toEqual([{ enabled: false }]);
  });

  test.each([{ idleThreshold: '${S}' }, { publicUrl: '${S}' }, { mode: '${S}' }, { alerting: { webhookUrl: '${S}' } }])(
    'with a wrong value is named, but its value is not shown (%j)',
    (config) => {
      const message = errorOf(config, { S: 'hunter2' });
      expect(message).toContain('in the value of S');
      expect(message).not.toContain('hunter2');
    },
  );

  test('need not be set before a deploy, while the rest is still checked', () => {
    const config = { ...withRelay({ type: 'agent-relay', url: '${URL}' }), idleThreshold: '${IDLE}' };
    expect(checkWithoutSecrets(JSON.stringify(config)).map(({ name }) => name)).toEqual(['URL', 'IDLE']);
    expect(() => checkWithoutSecrets(JSON.stringify({ ...config, mod: 'act' }))).toThrow('did you mean "mode"');
    const twice = { relayServers: [{ id: 'a', url: '${URL}' }, { id: 'a' }] };
    expect(() => checkWithoutSecrets(JSON.stringify(twice))).toThrow('has this id too');
  });
});

test('TRACKER_CONFIG replaces the bundled file, as text or as a JSON variable', () => {
  expect(loadConfig({}).pollInterval).toBe(30_000);
  expect(loadConfig({ TRACKER_CONFIG: '{"pollInterval": "${POLL}"}', POLL: '2s' }).pollInterval).toBe(2000);
  expect(loadConfig({ TRACKER_CONFIG: { pollInterval: '3s' } }).pollInterval).toBe(3000);
});
