import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasBroker } from '../../support/broker.ts';
import { hasTmux } from '../../support/host.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { until } from '../../support/wait.ts';
import { diceFor } from './dice.ts';
import { startRealBroker } from './real-broker.ts';
import { startRealHost } from './real-host.ts';
import { startSimulatedBroker, startSimulatedMonitoring } from './relays.ts';
import { Serve } from './serve.ts';
import { startServices } from './services.ts';
import { startSessions } from './sessions.ts';
import { Storm } from './storm.ts';

/** The storm lasts until it has brought all this about, so a slow machine takes longer but proves no less. */
export interface Quota {
  faults: number;
  /** The fewest kinds of fault that any one of `TARGETS` has shown. */
  kindsEach: number;
  clockJumps: number;
  kills: number;
  brokerRestarts: number;
  hostKills: number;
  /** Hook sessions played to their end. */
  sessions: number;
  reminders: number;
  restarts: number;
  alerts: number;
}

const TARGETS = ['relays', 'D1', 'Slack', 'webhook', 'model'];

export const AIMS = [
  'between typing and Enter',
  'between stop and start',
  'at a random moment',
  'at a start',
  'at an alert',
  'at a posted message',
  'at a random moment',
];

/** These only catch a hang. The wait for polls is under a minute, so that the next cron cannot cover for a lost alarm. */
const PATIENCE_MS = { storm: 15 * 60_000, polls: 50_000, aim: 20_000, settling: 6 * 60_000 };

const SETTINGS = {
  pollInterval: '1s',
  requestTimeout: '2s',
  idleThreshold: '2s',
  escalationThreshold: '5s',
  responseTimeout: '5s',
  recoveryWindow: '2s',
  restartGrace: '5s',
  reminderBackoff: ['1s'],
  autoRestart: true,
  restartMaxAttempts: 100,
  restartsPerHour: 1000,
  alertRepeat: [],
};

export type Run = Awaited<ReturnType<typeof runStorm>>;

/** Puts the tracker through a storm, lets it finish its work in the calm, and returns what everyone saw. */
export async function runStorm(seed: number, quota: Quota) {
  const storm = new Storm(seed);
  const folder = mkdtempSync(join(tmpdir(), 'tracker-faults-'));
  const serve = new Serve(folder);
  const relays = [
    await startSimulatedBroker(storm, 'east'),
    await startSimulatedBroker(storm, 'west'),
    await startSimulatedMonitoring(storm, 'logs'),
  ];
  const teams = relays.map(({ team }) => team);
  const actors = () => teams.flatMap((team) => team.actors);
  const alerted = new Set<string>();
  const services = await startServices(storm, (names) => {
    for (const name of names) alerted.add(name);
    for (const actor of actors()) if (names.includes(actor.name)) actor.alertedAt ??= Date.now();
  });
  const real = hasBroker ? await startRealBroker() : undefined;
  const host = hasSandbox && hasTmux ? await startRealHost(storm) : undefined;
  const hooks = startSessions(storm, serve, (name) => alerted.has(name));
  const people = setInterval(() => teams.map((team) => team.tend(storm.raging)), 250);
  const unpolled: string[] = [];
  const dice = diceFor(seed, 'kills');
  const startedAt = Date.now();
  let kills = 0;
  let brokerRestarts = 0;

  const ordered = (order: string) => actors().flatMap(({ orders }) => orders.filter((given) => given.order === order));
  const tally = (): Quota => ({
    faults: storm.total,
    kindsEach: Math.min(...TARGETS.map((target) => Object.keys(storm.met[target] ?? {}).length)),
    clockJumps: storm.met.clock?.jump ?? 0,
    kills,
    brokerRestarts: real ? brokerRestarts : quota.brokerRestarts,
    hostKills: host ? (storm.met.host?.['kill -9'] ?? 0) : quota.hostKills,
    sessions: hooks.sessions.filter(({ over }) => over).length,
    reminders: ordered('message').length,
    restarts: ordered('start').length,
    alerts: new Set(services.alerts.map(({ id }) => id)).size,
  });

  async function pollsResume() {
    const before = teams.map(({ polls }) => polls);
    const waiting = () => teams.filter(({ polls }, index) => polls < before[index] + 2);
    await until(() => waiting().length === 0, 'polls', PATIENCE_MS.polls).catch(() => {
      unpolled.push(...waiting().map(({ relay }) => `${relay}, after kill ${kills}`));
    });
  }

  async function restartBroker() {
    if (!real || brokerRestarts >= quota.brokerRestarts || !(await real.isSettled(() => serve.status()))) return;
    await real.broker.restart({ keepAddress: true });
    storm.count('real broker', 'restart');
    brokerRestarts++;
  }

  async function strikeHost() {
    if (!host || tally().hostKills >= quota.hostKills || !(await host.isSettled(() => serve.status()))) return;
    await host.strike(sleep(dice.between(0, 3000)));
  }

  /** An aimed kill lands after the relay or channel has acted, and before it has replied. */
  async function kill(aim: string) {
    await new Promise<void>((resolve) => {
      const strike = (moment: string) => {
        clearTimeout(timer);
        storm.onMoment = () => {};
        storm.count('kill -9', moment);
        resolve(serve.kill());
      };
      const wait = aim === 'at a random moment' ? dice.between(0, 4000) : PATIENCE_MS.aim;
      const timer = setTimeout(strike, wait, 'at a random moment');
      storm.onMoment = (moment) => moment === aim && strike(moment);
    });
    kills++;
  }

  /** What the tracker or the agents have yet to finish. */
  async function unfinished() {
    const statuses = await serve.status();
    return [
      ...teams.flatMap((team) => team.unfinished.map(({ name, stage }) => `${name} is ${stage}`)),
      ...statuses.flatMap(({ id, reachable, outbox, incidents }) => [
        !reachable && `${id} is unreachable`,
        outbox > 0 && `${id} has ${outbox} in its outbox`,
        ...incidents.map(({ agents, condition }) => `${id} has an open incident: ${agents} ${condition}`),
      ]),
      real && !(await real.isSettled(() => serve.status())) && "the real broker's agents are not at work",
      host && !(await host.isSettled(() => serve.status())) && "the host's agents are not at work",
      ...hooks.sessions.map(({ name, over }) => !over && `${name} has not played out`),
    ].filter(Boolean);
  }

  try {
    const relayServers = [...relays, real, host, hooks].flatMap((relay) => relay?.config ?? []);
    await serve.install({ ...SETTINGS, ...services.config, relayServers }, services.databaseUrl);
    await serve.start();
    const missedAim = () => AIMS.slice(0, quota.kills).find((aim) => !storm.met['kill -9']?.[aim]);
    const isShort = () => missedAim() || Object.entries(tally()).some(([name, count]) => count < quota[name]);
    while (isShort() && Date.now() < startedAt + PATIENCE_MS.storm) {
      await pollsResume();
      if (unpolled.length > 0) break;
      await restartBroker();
      await strikeHost();
      await kill(missedAim() ?? AIMS[kills % AIMS.length]);
      await sleep(dice.between(0, 1000));
      console.log(`${Math.round((Date.now() - startedAt) / 1000)} s: ${JSON.stringify(tally())}`);
      await serve.start();
    }
    storm.calm();
    await pollsResume();
    const left = await until(async () => (await unfinished()).length === 0, 'calm', PATIENCE_MS.settling).then(
      () => [],
      unfinished,
    );
    await serve.kill();
    const { alerts, slackPosts } = services;
    const seen = { actors: actors(), alerts, slackPosts, logs: serve.logs, history: serve.history() };
    return {
      ...seen,
      sessions: hooks.sessions,
      hostStarts: host?.starts(),
      met: storm.met,
      tally: tally(),
      unpolled,
      unfinished: left,
    };
  } finally {
    clearInterval(people);
    await serve.kill();
    await hooks.stop();
    await real?.broker.stop();
    await host?.server.close();
    await host?.stop();
    for (const server of [...relays.map((relay) => relay.server), ...services.servers]) await server.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
