import { isatty } from 'node:tty';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Resolves at the first signal to stop. Later ones are ignored, since one Ctrl-C can arrive several times through npm. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    // Node forgets that `nohup` asked it to ignore a hangup. Having no terminal is the sign of it.
    const hasTerminal = isatty(1) || isatty(2);
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => {
        if (signal !== 'SIGHUP' || hasTerminal) resolve();
      });
    }
  });
}

/** Runs `create`, and takes back the signal handlers it adds: miniflare's exit at once, before anyone can tidy up. */
export function keepingSignals<Value>(create: () => Value): Value {
  const before = new Set(STOP_SIGNALS.flatMap((signal) => process.listeners(signal)));
  const value = create();
  for (const signal of STOP_SIGNALS) {
    for (const listener of process.listeners(signal)) if (!before.has(listener)) process.off(signal, listener);
  }
  return value;
}
