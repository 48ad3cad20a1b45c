import { expect, it } from 'vitest';
import { lessonsOf } from '../../../src/engine/views.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

async function loopEndingWith(ending) {
  const time = new Timeline();
  time.add('Alice').loop().onMessage = ending;
  await time.until('10m');
  expect([...time.incidents.values()]).toMatchObject([{ condition: 'loop', state: 'resolved' }]);
  return lessonsOf(time.state, time.world);
}

it('keeps a lesson that names what worked', async () => {
  const { markdown } = await loopEndingWith((agent) =>
    agent.does((each) => each.advance().call('git grep -w total', 'src/a.js')),
  );
  expect(markdown).toMatch(/stuck in a loop.*, and work went on with `Bash\(git grep -w total\)`\.$/m);
});

it('keeps none where nothing was seen to work', async () => {
  const { lessons } = await loopEndingWith((agent) => agent.reply('DONE: it was not needed.'));
  expect(lessons).toEqual([]);
});
