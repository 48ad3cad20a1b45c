import { expect, it } from 'vitest';
import { until } from '../support/wait.ts';
import { setDesk } from './support/desk.ts';

const MESSAGES = [
  'yes',
  'yes',
  'Two things:\n\n- keep  the spacing\n  - and this indent\n- then stop (refactor)',
  '- start with a dash, and end by naming @READ',
  'The folder is C:\\shop\\',
  Array.from({ length: 150 }, (_, line) => `${line + 1}. Keep table_${line} and its indexes. é漢字`).join('\n'),
];

it.each(['claude', 'codex'] as const)("a person's messages reach %s as they were written", async (cli) => {
  const desk = await setDesk([cli], ({ heard }) => ({
    say: `DONE: that makes ${heard.length} notes, and all are kept.`,
  }));
  desk.run('touch', 'README.md');
  await desk.open('Worker', cli === 'codex' ? 'codex --no-daemon' : cli);
  const watcher = await desk.watch(await desk.startHost(['--tmux', 'work:Worker']), {
    pollInterval: '5s',
    loopThreshold: 10,
  });
  const path = '/api/relays/main/agents/Worker';
  for (const [index, text] of MESSAGES.entries()) {
    await until(async () => (await (await watcher.tracker.api(path)).json()).can?.remind, 'an empty input box');
    const reply = await watcher.tracker.api(`${path}/message`, { method: 'POST', body: JSON.stringify({ text }) });
    const { action } = await reply.json();
    const settled = async () =>
      (await watcher.actions('Worker')).find(({ id, outcome }) => id === action.id && outcome !== 'queued');
    expect(await until(settled, 'an outcome')).toMatchObject({ outcome: 'delivered' });
    const times = MESSAGES.slice(0, index + 1).filter((sent) => sent === text).length;
    const arrivals = () => desk.model.conversations.at(-1)?.heard.filter((heard) => heard.includes(text)).length;
    await until(() => arrivals() >= times, `message ${index} to reach the model`);
    await until(() => !/esc to interrupt/.test(desk.screen('Worker')), 'the turn to end');
  }
});
