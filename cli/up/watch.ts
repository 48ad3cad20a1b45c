import { setTimeout as sleep } from 'node:timers/promises';
import { parseConfig } from '../../src/config/parse.ts';
import { thresholdsFor } from '../../src/config/thresholds.ts';
import { SECOND } from '../../src/domain/duration.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { ConfigSource } from '../config-file.ts';
import { connectUrl, dial, type Link, trackerOf } from '../host/dial.ts';
import type { Host } from '../host/host.ts';
import type { HostSettings } from '../host/settings.ts';
import type { FleetStatus } from '../local/agents.ts';
import { TrackerClient } from '../local/client.ts';
import { shortPath } from '../local/printable.ts';
import { announce } from '../local/running.ts';
import { stopRequested } from '../signals.ts';
import { tokenFromEnvironment } from '../usage.ts';
import { userConfigPath } from './config.ts';
import { hookedClis, installHooks } from './hooks.ts';
import { followAgents, foundBy, startOwnHost } from './host.ts';
import type { Flags } from './options.ts';
import { agentLines, introduction, type Setup } from './screen.ts';
import { type LocalTracker, startLocalTracker } from './tracker.ts';

const FIRST_POLL_PATIENCE_MS = 10 * SECOND;

/** What to run, with every option checked. */
export interface Plan {
  flags: Flags;
  source?: ConfigSource;
  relay?: string;
  port?: number;
  /** Why there are no desktop notices. */
  noDesktop?: string;
  agents: HostSettings['agents'];
  judge: HostSettings['judge'];
  tracker: { link: Link } | { configText: string };
}

/** Runs the host, and the tracker unless that is elsewhere, until a signal to stop. */
export async function watch(plan: Plan): Promise<void> {
  const { relay } = plan;
  const stopping = new AbortController();
  const { signal } = stopping;
  void stopRequested().then(() => stopping.abort());
  const say = (text: string): void => {
    if (!signal.aborted) console.log(`${new Date().toTimeString().slice(0, 8)} ${oneLine(text)}`);
  };
  const endings: (() => unknown)[] = [];

  try {
    const host = startOwnHost({
      agents: plan.agents,
      judge: plan.judge,
      allowAnswers: plan.flags['allow-answers'],
      say,
    });
    endings.push(host.stop);
    const local =
      'configText' in plan.tracker ? await startLocalTracker(plan.tracker.configText, plan.port, say) : undefined;
    if (local) endings.push(local.stop);
    const link = 'link' in plan.tracker ? plan.tracker.link : linkTo(local as LocalTracker, relay);
    const tracker = { url: trackerOf(link.url), token: local?.token ?? tokenFromEnvironment('TRACKER_TOKEN') };
    host.fleet.secrets.add(tracker.token);

    const tried = Promise.withResolvers<void>();
    const sayOfLink = (text: string): void => {
      if (!local) say(text);
      tried.resolve();
    };
    const dialled = dial(host.api, { ...link, signal, say: sayOfLink });
    // A refusal is the first thing to hear of, before any file is changed.
    await Promise.race([dialled, local ? firstPoll(local, signal) : tried.promise]);
    signal.throwIfAborted();
    const dashboard = local ? `${local.url}/login?token=${local.token}` : tracker.url;
    endings.push(announce({ command: 'up', tracker, dashboard, relay }));
    if (plan.flags.hooks) await installHooks(tracker.url, relay, plan.flags);
    await Promise.all([dialled, present(plan, host, dashboard, say).then((stop) => endings.push(stop))]);
  } catch (error) {
    // Ctrl-C reaches the runtime too, and fails its start.
    if (!signal.aborted) throw error;
  } finally {
    stopping.abort();
    for (const end of endings.reverse()) await end();
  }
}

function linkTo({ url, token }: LocalTracker, relay: string | undefined): Link {
  return { url: connectUrl(url, relay), tokens: [['its token', token]], headers: {} };
}

/** So that the link, and `status`, show the agents as soon as they are printed. */
async function firstPoll(local: LocalTracker, signal: AbortSignal): Promise<void> {
  const [client, startedAt] = [new TrackerClient(local), Date.now()];
  while (Date.now() - startedAt < FIRST_POLL_PATIENCE_MS) {
    const { relays } = await client.get<FleetStatus>('/api/status');
    if (relays[0]?.reachable && (relays[0].lastTickAt ?? 0) >= startedAt) return;
    await sleep(100, undefined, { signal });
  }
}

/** Prints what is watched, and then who comes and goes, until the result is called. */
async function present(
  plan: Plan,
  { fleet }: Host,
  dashboard: string,
  say: (text: string) => void,
): Promise<() => void> {
  await fleet.list().catch(() => {});
  const setup = setupOf(plan, dashboard);
  console.log(introduction(foundBy(fleet), setup));
  return followAgents(fleet, (come, gone) => {
    fleet.line.tell();
    for (const name of gone) say(`${name} has ended.`);
    if (come.length === 0) return;
    say('Now also watching:');
    console.log(agentLines(come, { ...setup, hooked: hookedClis() }).join('\n'));
  });
}

function setupOf({ flags, source, noDesktop, tracker }: Plan, dashboard: string): Setup {
  const configPath = shortPath(source?.name ?? userConfigPath());
  const always = { allowsAnswers: Boolean(flags['allow-answers']), hooked: hookedClis(), configPath };
  if ('link' in tracker)
    return {
      ...always,
      facts: [
        ['Dashboard', dashboard],
        ['Mode', 'as that tracker is configured'],
      ],
    };

  const config = parseConfig(tracker.configText, process.env);
  const { mode, autoRestart } = thresholdsFor(config, config.relayServers[0]);
  const channels = config.alerting.flatMap((each) => (each.enabled ? each.channel : []));
  const acting = `act: it reminds ${autoRestart ? 'and restarts ' : ''}agents that stall`;
  return {
    ...always,
    acts: mode === 'act',
    restarts: autoRestart,
    alertsAway: channels.some((channel) => channel !== 'desktop'),
    facts: [
      ['Dashboard', dashboard],
      ['Mode', mode === 'act' ? acting : 'observe: it alerts you, and never touches an agent'],
      ['Alerts', `${[...new Set(['this terminal', ...channels])].join(', ')}${noDesktop ? `. ${noDesktop}` : ''}`],
      ['Settings', source ? configPath : `none; they would go in ${configPath}`],
    ],
  };
}
