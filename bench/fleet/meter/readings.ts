/** What one relay's object did from the start of one alarm to the start of the next. */
export interface Round {
  at: number;
  /** The object had been evicted, so it began by loading its state. */
  cold: boolean;
  /** Until the alarm had returned and its writes were on disk. Absent while it runs. */
  ms?: number;
  /** Until the work that the alarm started had ended too. */
  activeMs: number;
  /** Outbound, of every kind. */
  requests: number;
  /** Each `setAlarm` counts as one. */
  rowsWritten: number;
  rowsRead: number;
  largestValue: number;
}

export interface D1Call {
  at: number;
  rowsWritten: number;
  rowsRead: number;
}

export interface Readings {
  /** By relay. */
  rounds: Record<string, Round[]>;
  /** Cron's calls to the objects, the dashboard's, and hooks'. */
  wakes: { at: number; ms: number }[];
  d1: D1Call[];
}
