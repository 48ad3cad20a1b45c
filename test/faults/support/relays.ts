import { HOUR } from '../../../src/domain/duration.ts';
import type { Received } from '../../support/loopback.ts';
import { diceFor } from './dice.ts';
import type { Storm } from './storm.ts';
import { type Actor, TASK, Team } from './team.ts';

const KEYS = { '\r': 'enter', '\x1b': 'escape', '\x0b': 'clear' };
/** More than could be a mere reply to a reminder, so that one read shows an agent to be back at work. */
const LINES_PER_STEP = 3;

/** Orders are rare beside reads, and matter more. */
const oddsFor = ({ method }: Received) => (method === 'GET' ? 0.035 : 0.2);
const refuse = (status: number, code: string) => Response.json({ success: false, code }, { status });

function launch(storm: Storm, actor: Actor, message: string) {
  actor.note('start', message);
  actor.start({ message });
  storm.onMoment('at a start');
}

/** The routes of an Agent Relay broker that the tracker uses. */
export async function startSimulatedBroker(storm: Storm, id: string) {
  const team = new Team(id, ['forgetful', 'looping', 'crashing', 'forgetful', 'asking'], 3, diceFor(storm.seed, id));
  const events = [];
  const announce = (kind: string, { name }: Actor) => events.push({ seq: events.length + 1, kind, name });
  const release = (actor: Actor) => {
    actor.process = 'released';
    announce('agent_released', actor);
  };
  team.onJoin = (actor) => announce('agent_spawned', actor);
  team.onOver = release;

  function snapshot(actor: Actor) {
    actor.step();
    if (actor.process === 'running') return { rows: 40, cols: 100, screen: actor.screen().lines.join('\n') };
    announce('agent_exited', actor);
    return refuse(503, 'worker_disappeared');
  }

  function input(actor: Actor, bytes: string) {
    const data = bytes.replace('\x1b[200~', '').replace('\x1b[201~', '');
    const key = KEYS[data[0]];
    actor.note(key ?? 'message', key ? undefined : data);
    if (key) return actor.press(key);
    actor.type(data);
    storm.onMoment('between typing and Enter');
  }

  const server = await storm.serve('relays', `${id} requests`, oddsFor, ({ method, url, path, body }) => {
    const [, , collection, name, route] = path.split('/');
    const order = JSON.parse(body || '{}');
    if (collection === 'events') return { events: events.slice(Number(url.split('=')[1])) };
    if (path === '/api/spawned') {
      const running = team.actors.filter(({ process }) => process === 'running');
      return { agents: running.map(({ name, run }) => ({ name, cli: 'claude', generation: `run-${run}` })) };
    }
    const actor = team.named(name ?? order.name);
    const isRunning = actor.process === 'running';
    if (collection === 'spawn') {
      if (isRunning) actor.note('start');
      if (isRunning) return refuse(409, 'agent_exists');
      announce('agent_spawned', actor);
      launch(storm, actor, order.args.at(-1));
    } else if (method === 'DELETE') {
      if (isRunning) actor.note('stop');
      release(actor);
      storm.onMoment('between stop and start');
    } else if (!isRunning) return refuse(404, 'agent_not_found');
    else if (route === 'snapshot') return snapshot(actor);
    else if (route === 'delivery-mode') return { mode: 'auto_inject' };
    else input(actor, order.data);
    return { success: true };
  });
  const agents = { '*': { task: TASK, spawn: { cli: 'claude' } } };
  return { team, server, config: { id, type: 'agent-relay', url: server.url, agents } };
}

/** A monitoring API that serves plain logs, and whose clock jumps by hours. */
export async function startSimulatedMonitoring(storm: Storm, id: string) {
  const dice = diceFor(storm.seed, `${id} clock`);
  const team = new Team(id, ['looping', 'forgetful', 'crashing'], 2, diceFor(storm.seed, id));
  const runs = new Map<string, { createdAt: number; log: string[] }>();
  let offset = 0;
  const now = () => Date.now() + offset;
  const runOf = ({ name, run }: Actor) => {
    const key = `${name}.${run}`;
    if (!runs.has(key)) runs.set(key, { createdAt: now(), log: [] });
    return { key, ...runs.get(key) };
  };
  const write = (actor: Actor, line: string) => runOf(actor).log.push(`${new Date(now()).toISOString()} ${line}`);

  function connections() {
    if (storm.raging && dice.chance(0.15)) {
      offset += dice.pick([-1, 1]) * dice.between(1, 12) * HOUR;
      storm.count('clock', 'jump');
    }
    const running = team.actors.filter(({ process }) => process === 'running');
    return running.map((actor) => {
      const { key, createdAt } = runOf(actor);
      return { id: key, agent_name: actor.name, status: 'active', created_at: createdAt, last_message_time: now() };
    });
  }

  function logOf(actor: Actor) {
    actor.step();
    const { log } = runOf(actor);
    const word = (count: number) => count.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
    const edit = () => write(actor, `Edited src/${word(log.length * 7919 + 4000)}.ts`);
    if (actor.stage !== 'troubled') for (let line = 0; line < LINES_PER_STEP; line++) edit();
    else if (actor.plot === 'looping') write(actor, 'Error: connect ECONNREFUSED db:5432');
    return new Response(`${log.slice(-30).join('\n')}\n`);
  }

  const server = await storm.serve('relays', `${id} requests`, oddsFor, ({ path, body }) => {
    const [, , , , key, route] = path.split('/');
    if (!key) return { connections: connections() };
    const actor = team.named(key.split('.')[0]);
    if (route === 'logs') return logOf(actor);
    const order = JSON.parse(body);
    if (route === 'message') {
      actor.note('message', order.text);
      actor.type(order.text);
      actor.press('enter');
      write(actor, order.text);
      storm.onMoment('at a posted message');
    } else {
      if (order.action !== 'start' && actor.process === 'running') actor.note('stop');
      if (order.action !== 'start') actor.process = 'exited';
      if (order.action !== 'stop') launch(storm, actor, order.task);
    }
    return { success: true };
  });
  return { team, server, config: { id, type: 'monitoring', url: server.url, agents: { '*': { task: TASK } } } };
}
