import type { RelayStatus } from '../domain/views.ts';

/** One warning for each channel, however many relays have met its fault. */
export function channelWarnings(relays: RelayStatus[]): string[] {
  const faults = new Map(relays.flatMap((relay) => relay.channelFaults).map((fault) => [fault.channel, fault]));
  return [...faults.values()].map(({ channel, error, permanent }) =>
    permanent
      ? `Alerts cannot reach ${channel} until its settings are fixed: ${error}`
      : `Alerts to ${channel} are failing and being retried: ${error}`,
  );
}
