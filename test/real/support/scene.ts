import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFailed, onTestFinished } from 'vitest';
import { MESSAGE_MARK } from '../../../src/domain/observation.ts';
import { spawnRequestFor } from '../../../src/relays/broker/launch.ts';
import { startBroker } from '../../support/broker.ts';
import { until } from '../../support/wait.ts';
import { startWatcher } from '../../support/watcher.ts';
import { type CliName, environmentFor, prepareCli } from './clis.ts';
import { type Conversation, type Move, startModel } from './model.ts';

export const AGENT = 'Worker';
export const TASK = 'Add an index to the orders table';

const TOPICS = 'cart invoice shipping coupons catalog session refunds wishlist ledger reviews'.split(' ');

export const fromTracker = ({ heard }: Conversation) => heard.filter((text) => text.includes(MESSAGE_MARK));

/** Work that gets somewhere: each step says and finds something new. */
export function freshWork({ calls }: Conversation): Move {
  const topic = `${TOPICS[calls.length % TOPICS.length]}${'s'.repeat(calls.length / TOPICS.length)}`;
  return { say: `Checking how ${topic} reads the table.`, run: `echo src/${topic}.ts selects by ${topic}_id` };
}

/** One real CLI under a real broker, with a scripted model. `inline` has it draw its commands' output. */
export async function setScene(cli: CliName, script: (conversation: Conversation) => Move, { inline = false } = {}) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  const broker = await startBroker({ env: environmentFor(model.url), unprivileged: true });
  let lastScreen = '';
  onTestFailed(() => console.error(`The agent's screen:\n${lastScreen}`));
  onTestFinished(async () => {
    lastScreen = await broker.screen(AGENT).catch(String);
    await broker.stop();
  });
  const recipe = { ...(await prepareCli(cli, broker.home, model.url, inline)), task: TASK };

  async function watch(relay: object, settings = {}) {
    const watcher = await startWatcher(relay, { restartGrace: '60s', ...settings });
    onTestFinished(() => watcher.stop());
    return watcher;
  }

  return {
    model,
    broker,
    project: recipe.cwd,
    watch,
    watchBroker: (settings = {}) =>
      watch({ url: broker.url, apiKey: broker.apiKey, agents: { [AGENT]: { spawn: recipe } } }, settings),
    start: () => broker.api.spawn(spawnRequestFor(AGENT, recipe, {})),
    wasApproved: () => existsSync(join(recipe.cwd, 'approved.txt')),
    /** The first words of the tracker's that reach the model. */
    reminder: () => until(() => model.conversations.flatMap(fromTracker)[0], 'a reminder to reach the model', 120_000),
  };
}
