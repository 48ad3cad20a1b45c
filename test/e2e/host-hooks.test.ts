import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { makePatient } from '../support/hook-script.ts';
import { HOST_TOKEN, runHost } from '../support/host.ts';
import { scratchFolder, startProgram } from '../support/program.ts';
import { until } from '../support/wait.ts';
import { startWatcher } from '../support/watcher.ts';

const ran = (command: string, id: number) => ({
  hook_event_name: 'PostToolBatch',
  tool_calls: [
    { tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${id}`, tool_response: 'Waiting for a lock' },
  ],
});

it('an agent known only by its hooks is watched and reminded through a host, and directly once that has gone', async () => {
  const home = scratchFolder();
  // No poll falls due in this test, so each one is asked for.
  const watcher = await startWatcher({ apiKey: HOST_TOKEN }, { pollInterval: '1h' });
  onTestFinished(() => watcher.stop());
  const host = runHost(home, home, ['--connect', watcher.tracker.url]);
  await host.printed(/Connected/);
  // It is given no address and no token.
  const install = [
    process.execPath,
    join(PACKAGE_ROOT, 'bin/progress-tracker.js'),
    'hooks',
    'claude',
    '--install',
    '--agent',
    'Dev',
  ];
  await until(async () => (await startProgram(install, home).finished).code === 0, 'the hooks to be installed');
  makePatient(join(home, '.config/progress-tracker/post-hook.sh'));
  const { command } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8')).hooks.PostToolBatch[0]
    .hooks[0];
  const fire = (payload: object) =>
    execFileSync('sh', ['-c', command], {
      input: JSON.stringify({ session_id: 's1', ...payload }),
      env: { PATH: process.env.PATH },
    }).toString();

  fire({ hook_event_name: 'UserPromptSubmit', prompt: 'Add an index to the orders table' });
  fire(ran('ls src', 0));
  expect(readFileSync(execFileSync('find', [home, '-name', 'hooks.jsonl']).toString().trim(), 'utf8')).toContain(
    'ls src',
  );
  fire({ hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command: 'npm run migrate' } });
  expect(await until(async () => (await watcher.agent('Dev')).pending, 'the dialog')).toMatchObject({
    answerable: false,
  });
  fire(ran('npm run migrate', 1));
  await until(async () => !(await watcher.agent('Dev')).pending, 'the dialog to end');

  await watcher.command('Dev', 'remind');
  let calls = 1;
  await until(
    () => fire(ran(`cat part-${++calls}.sql`, calls)).includes('[Progress Tracker]'),
    'a reminder in a reply',
  );
  await watcher.tracker.api('/api/relays/main/poll', { method: 'POST' });
  await until(async () => (await watcher.actions('Dev'))[0]?.outcome === 'delivered', 'its delivery to be on record');

  await host.stop('SIGKILL');
  fire(ran('npm test', 0.5));
  await until(async () => JSON.stringify((await watcher.agent('Dev')).situation).includes('npm test'), 'a direct hook');
});
