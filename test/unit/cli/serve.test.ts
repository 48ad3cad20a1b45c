import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isSupported } from '../../../bin/find-node.js';
import { openLogFile } from '../../../cli/serve/log-file.ts';
import { storedSecret, variablesFor } from '../../../cli/serve/secrets.ts';
import { lockState } from '../../../cli/serve/state-folder.ts';
import { COMPATIBILITY_DATE } from '../../../cli/serve/tracker.ts';

test("the Worker gets its own secrets and the configuration's references, and nothing else", () => {
  const environment = { KEY: 'k', TRACKER_TOKEN: 't', TRACKER_READ_TOKEN: '', AWS_SECRET_ACCESS_KEY: 'no' };
  expect(variablesFor('{"advice": ["${KEY} ${UNSET}"]}', environment)).toEqual({ KEY: 'k', TRACKER_TOKEN: 't' });
});

test('a full log moves aside', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tracker-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'logs', 'tracker.log');
  const append = openLogFile(path, 8);
  for (const line of ['one', 'two', 'three']) append(line);
  expect([readFileSync(`${path}.1`, 'utf8'), readFileSync(path, 'utf8')]).toEqual(['one\ntwo\n', 'three\n']);
});

test.each([
  ['a secret', (folder) => storedSecret(folder, 'token')],
  ['the lock', (folder) => lockState(folder)()],
])('a state folder made for %s is hidden from git, and one that was there is left alone', (_, use) => {
  const project = mkdtempSync(join(tmpdir(), 'tracker-state-'));
  onTestFinished(() => rmSync(project, { recursive: true }));
  use(join(project, 'state'));
  use(project);
  expect(readFileSync(join(project, 'state', '.gitignore'), 'utf8')).toBe('*\n');
  expect(existsSync(join(project, '.gitignore'))).toBe(false);
});

test('the local runtime has the compatibility date of a deploy', () => {
  expect(readFileSync('wrangler.toml', 'utf8')).toContain(`compatibility_date = "${COMPATIBILITY_DATE}"`);
});

test('Node 22.19 and 24 onward are used as they are', () => {
  const versions = ['20.20.2', '22.18.0', '22.19.0', '23.11.0', '24.0.0', '26.1.0'];
  expect(versions.filter((version) => isSupported(version))).toEqual(['22.19.0', '24.0.0', '26.1.0']);
});
