import { expect, it } from 'vitest';
import { Timeline } from '../../support/timeline/timeline.ts';

const failure = {
  kind: 'result',
  fromHook: true,
  step: { action: 'npm run migrate', output: 'Error: no database', failed: true },
};

async function losingItsScreen() {
  const time = new Timeline();
  const alice = time.add('Alice').work();
  await time.until('1m');
  alice.observe = () => ({ name: 'Alice', process: 'running', unread: true });
  const hook = (...events) => time.push({ agent: 'Alice', events, canReply: true });
  return { time, hook };
}

it('acts on the hooks of an agent whose screen cannot be read, and reports the screen too', async () => {
  const { time, hook } = await losingItsScreen();
  const replies = [];
  for (let minute = 2; minute < 20; minute++) {
    replies.push(hook({ kind: 'call', action: 'npm run migrate', fromHook: true }, failure));
    await time.until(`${minute}m`);
  }
  expect(replies.find(Boolean)).toContain('You have met the same error');
  expect(time.steps).toEqual(expect.arrayContaining(['trigger error_loop', 'trigger unreachable']));
});

it('concludes nothing of one that sends nothing either', async () => {
  const { time } = await losingItsScreen();
  expect((await time.until('20m')).steps).toEqual(['trigger unreachable']);
});
