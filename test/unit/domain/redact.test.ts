import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact, redactLines } from '../../../src/domain/redact.ts';
import { COMMANDS, EVERYDAY_FORMS, ORDINARY_LINES } from './secret-forms.ts';

// Joined to their prefixes at run time, so that secret scanners have nothing to report in this file.
const BODY = 'q7Xk2LmP9vRt4Wz8Bn3Jc6Hd1Fs5Gy0A';
const HEX = '0f3a9c1e5b7d24680f3a9c1e5b7d2468';
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

const PREFIXES = ['sk-ant-api03-', 'sk-proj-', 'sk-', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-12-', 'xapp-1-', 'AIza'];
const MORE_PREFIXES = ['npm_', 'hf_', 'sk_live_', 'whsec_', 'ya29.', 'rk_live_', 'at_live_', 'nt_live_', 'br_'];
const KEYS = [
  ...[...PREFIXES, ...MORE_PREFIXES].map((prefix) => prefix + BODY),
  `br_${HEX}`,
  `AKIA${'IOSFODNN7EXAMPLE'}`,
  `${base64url({ alg: 'HS256' })}.${base64url({ sub: '1' })}.${BODY}`,
];

const FORMS = [
  ['Authorization: Bearer @@', 'abcdef'],
  ['curl -H "authorization: Basic @@" x', 'dXNlcjpwYXNz'],
  ['{"Authorization":"Bearer @@"}', BODY],
  ['sent bearer @@ upstream', BODY],
  ['X-API-Key: @@', HEX],
  ['Cookie: sid=@@; theme=@@', HEX],
  ['postgres://app:@@@db:5432/shop', 'p@ss:word'],
  ['redis://:@@@cache', 'hunter2'],
  ['https://@@@example.com/repo.git', HEX],
  ['https://hooks.slack.com/services/@@', `T000/B000/${BODY}`],
  ['GET /login?token=@@&next=/', HEX],
  ['https://example.com/a?sv=1&sig=@@', BODY],
  ['url=https://example.com/?api_key=@@', HEX],
  ['export TRACKER_TOKEN=@@', 'swordfish'],
  ['DB_PASSWORD=@@ npm start', 'abc'],
  ['AWS_SECRET_ACCESS_KEY="@@"', 'wJalr/K7MDENG+bPx'],
  ['aws_secret_access_key = @@', `${BODY}/+x`],
  ['{"password": "@@", "user": "ann"}', 'correct \\"horse\\" battery'],
  ['{\\"apiKey\\":\\"@@\\"}', 'swordfish'],
  ["client_secret: '@@'", 'two words'],
  ['  password: @@', 'swordfish'],
  ['{"access_token":"@@', HEX],
  ['//registry.example.com/:_authToken=@@', HEX],
  ['mysql --password=@@ shop', 'hunter2'],
  ['deploy --api-key @@ --force', HEX],
  ['curl -u ann:@@ example.com', 'hunter22'],
];

const LOOK_ALIKES = [
  'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',
  'session 123e4567-e89b-12d3-a456-426614174000',
  'tokens: 734',
  '{"input_tokens": 123456789, "max_tokens": 1024}',
  'MAX_TOKENS=4096000',
  'const token = await getToken();',
  'const apiKey = process.env.API_KEY;',
  'login(user: string, password: string): Token',
  '  password: string',
  'connect(password=password, token=self.token)',
  'if (token === previous.token) return;',
  'SyntaxError: Unexpected token: punc',
  '{ key: "timeoutMs", token: "identifier" }',
  '<li key={item.id}>',
  'API_KEY=$ANTHROPIC_API_KEY',
  `"apiKey": "$${'{RELAY_KEY}'}"`,
  'Authorization: Bearer $TOKEN',
  'uses bearer authentication',
  'pass --token followed by the token',
  'task-runner-with-a-very-long-name and sk-learn-compatible-estimators',
  'git@example.com:team/repo.git http://localhost:8787/@scope/name',
  'docker run -u 1000:1000 app',
  'PWD=/home/ann/project',
  'br_table_with_many_entries',
  'src/main/java/org/example/checkout/PaymentGateway/ClientFactoryBuilder',
  `"integrity": "sha512-${BODY}${BODY}=="`,
  'OAuth token has expired. Please run /login',
];

describe('redact', () => {
  it.each(KEYS)('takes out %s wherever it stands', (key) => {
    for (const [before, after] of [
      ['', ''],
      ['using "', '" now'],
      ['one\\n', '\\n'],
      ['\x1b[31m', '\x1b[0m'],
    ]) {
      expect(redact(before + key + after)).toBe(`${before}[redacted]${after}`);
    }
  });

  it.each(FORMS)('takes the secret out of %s', (form, secret) => {
    expect(redact(form.replaceAll('@@', secret))).toBe(form.replaceAll('@@', '[redacted]'));
  });

  it.each(EVERYDAY_FORMS)('takes the secret out of %j (%s), whole or line by line', (form, secret) => {
    const [text, expected] = [form.split('§').join(secret), form.replace('§', '[redacted]')];
    expect(redact(text)).toBe(expected);
    expect(redactLines(text.split('\n'))).toEqual(expected.split('\n'));
  });

  it.each(COMMANDS)('keeps the command in %j', (form) => {
    for (const command of [
      'rm -rf build',
      'reboot',
      './wipe2.sh',
      'git push origin main',
      'python3 x.py',
      'Deploy2 now',
    ]) {
      expect(redact(form.replace('§', command))).toContain(command);
    }
  });

  it('keeps a command that follows any secret', () => {
    for (const [form, secret] of EVERYDAY_FORMS) {
      for (const tail of ['; rm -rf build', ';reboot', '&&reboot', '|sh', '\nreboot', '$(reboot)', '>/etc/hosts']) {
        expect(redact(form.split('§').join(secret + tail))).toContain(tail);
        expect(redact(form.split('§').join(secret) + tail)).toContain(tail);
      }
    }
  });

  it.each([...LOOK_ALIKES, ...ORDINARY_LINES])('leaves %s alone', (line) => {
    expect(redact(line)).toBe(line);
  });

  it('is idempotent, whatever is run together', () => {
    const pieces = [...KEYS, ...FORMS.flatMap(([form, secret]) => [...form.split('@@'), secret]), ...'"\' \n=:@\\'];
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string()), { maxLength: 8 }), (parts) => {
        const once = redact(parts.join(''));
        expect(redact(once)).toBe(once);
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe('a private key', () => {
  const pem = generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const lines = pem.trim().split('\n');
  const markers = `${lines[0]}[redacted]${lines.at(-1)}\n`;

  it('is taken out whole, also from a JSON string or with its end cut off', () => {
    expect(redact(pem)).toBe(markers);
    expect(redact(JSON.stringify(pem))).toBe(JSON.stringify(markers));
    expect(redact(pem.slice(0, 120))).toBe(`${lines[0]}[redacted]`);
  });

  it('is taken out one full line at a time', () => {
    expect(redact(`  12→${BODY}${BODY}`)).toBe('  12→[redacted]');
  });

  it('is taken out of a list of lines, and what follows is kept', () => {
    const body = lines.slice(1, -1).map(() => '[redacted]');
    expect(redactLines([...lines, 'all done'])).toEqual([lines[0], ...body, lines.at(-1), 'all done']);
  });
});
