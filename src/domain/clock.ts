import { MINUTE } from './duration.ts';

/** A stretch in which the agents could not be seen: the relay was unreachable, or the tracker was down. */
export interface Pause {
  from: number;
  to: number;
}

/** The time, and the pauses (oldest first) that do not count against any agent. */
export interface Clock {
  now: number;
  pauses: readonly Pause[];
}

export function clockAt(now: number): Clock {
  return { now, pauses: [] };
}

/** The moment when `duration` of watched time will have passed since `start`. */
export function dueAt(clock: Clock, start: number, duration: number): number {
  let due = start + duration;
  for (const pause of clock.pauses) {
    if (pause.to > start && pause.from < due) due += pause.to - Math.max(pause.from, start);
  }
  return due;
}

/** Watched time since `start`. */
export function elapsed(clock: Clock, start: number): number {
  let total = clock.now - start;
  for (const pause of clock.pauses) {
    total -= Math.max(0, Math.min(pause.to, clock.now) - Math.max(pause.from, start));
  }
  return Math.max(0, total);
}

/** Whether a relay has gone unchecked for longer than a slow poll, or a lost alarm that cron revives, can explain. */
export function isTickOverdue(lastTickAt: number, pollIntervalMs: number, now: number): boolean {
  return now - lastTickAt > 2 * pollIntervalMs + 2 * MINUTE;
}
