import { expect, it, onTestFinished } from 'vitest';
import { answerInTime } from '../../../../src/http/slack/answering.ts';
import { say } from '../../../../src/http/slack/replies.ts';
import { startServer } from '../../../support/loopback.ts';

it('answers quick work in the response, and slow work at response_url', async () => {
  const server = await startServer();
  onTestFinished(server.close);
  const background = [];
  const answer = (work) => answerInTime(work, server.url, (promise) => background.push(promise));

  expect(await answer(Promise.resolve(say('Quick.')))).toMatchObject({ text: 'Quick.' });
  const slow = Promise.withResolvers();
  expect(await answer(slow.promise)).toMatchObject({ text: 'Working on it…' });
  slow.resolve(say('Slow.'));
  await Promise.all(background);
  expect(server.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
    { text: 'Slow.', response_type: 'ephemeral' },
  ]);
});
