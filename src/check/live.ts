import { isTickOverdue } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { plural } from '../domain/text.ts';
import type { ChannelFault, RelayStatus } from '../domain/views.ts';
import { type Check, failed, passed, warning } from './report.ts';

/** How a relay looks to the deployment, which may not reach what a laptop does. */
export function judgeRelay(relay: RelayStatus, now: number, isCapSpent = false): Check {
  const subject = `relay ${relay.id}`;
  if (relay.error) return failed(subject, relay.error);
  if (relay.lastTickAt === undefined) {
    return warning(subject, 'not polled yet: the cron trigger can take 15 minutes to start after a first deploy');
  }
  const age = now - relay.lastTickAt;
  if (isTickOverdue(relay.lastTickAt, relay.pollIntervalMs, now)) {
    const cause = isCapSpent ? 'a daily cap is spent' : "see that the Worker's cron trigger is there";
    return failed(subject, `last polled ${formatDuration(age)} ago: ${cause}`);
  }
  if (!relay.reachable) return warning(subject, 'nothing has been heard from it yet');
  return passed(subject, `${relay.type}, ${plural(relay.agents.length, 'agent')}, polled ${formatDuration(age)} ago`);
}

/** Real alerts that a channel refused, which a probe may not show. One line for each channel: its worst and latest. */
export function judgeDeliveries(relays: RelayStatus[], now: number): Check[] {
  const faults = relays.flatMap((relay) => relay.channelFaults);
  faults.sort((a, b) => Number(a.permanent) - Number(b.permanent) || a.at - b.at);
  const byChannel = new Map<string, ChannelFault>(faults.map((fault) => [fault.channel, fault]));
  return [...byChannel.values()].map(({ channel, error, permanent, at }) => {
    const when = `${formatDuration(now - at)} ago`;
    return permanent
      ? failed(`channel ${channel}`, `an alert was refused ${when}, and retrying cannot help: ${error}`)
      : warning(`channel ${channel}`, `an alert failed ${when} and is being retried: ${error}`);
  });
}
