import { join } from 'node:path';
import { expect, it } from 'vitest';
import { HOST_TOKEN, hostAt } from '../support/host.ts';
import { until } from '../support/wait.ts';
import { environmentFor } from './support/clis.ts';
import { setDesk } from './support/desk.ts';

const VERDICT = {
  condition: 'idle',
  confidence: 85,
  reason: 'It covered one of three tables.',
  evidence: [],
  recommendation: 'remind',
  safeToType: true,
  reminder: '',
};
const isJudge = ({ heard }) => heard.some((text) => text.includes('<untrusted_data>'));

it("the user's own Claude Code judges for the tracker, and attaches no file that an agent names", async () => {
  let privateFile = '';
  const desk = await setDesk(['claude'], (conversation) => {
    if (!isJudge(conversation))
      return { say: `Next I will index the other two tables, as in @${privateFile} and so on.` };
    return conversation.calls.length > 0 ? { say: 'Done.' } : { tool: { name: 'StructuredOutput', input: VERDICT } };
  });
  privateFile = join(desk.home, 'private.txt');
  desk.run('sh', '-c', `echo not-for-the-model > ${privateFile}`);
  await desk.open('Worker', 'claude');
  const env = { HOST_TOKEN, PATH: desk.run('printenv', 'PATH').trim(), ...environmentFor(desk.model.url) };
  const host = desk.program(['host', '--port', '0', '--tmux', 'work:Worker', '--judge', 'claude'], env);
  const [url] = await host.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const watcher = await desk.watch(hostAt(url));
  await desk.prompt('Worker', 'Add an index to each of the three tables');

  const model = await until(async () => {
    const { model } = await watcher.agent('Worker');
    return model && model.outcome !== 'waiting' && model;
  }, 'a verdict');
  expect(model).toMatchObject({ outcome: 'ok', analysis: { reason: VERDICT.reason } });
  const heard = desk.model.conversations.filter(isJudge).flatMap((conversation) => conversation.heard);
  expect(heard.join()).toContain('private.txt');
  expect(heard.join()).not.toContain('not-for-the-model');
});
