import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type LogEntry, startTracker } from '../../cli/serve/tracker.ts';

export type TestTracker = Awaited<ReturnType<typeof startTestTracker>>;

/** The real Worker on workerd, whose state is thrown away at the end. Set `TRACKER_TEST_LOGS=1` to see its log. */
export async function startTestTracker(config: object, variables: Record<string, string> = {}, stored?: string) {
  const token = variables.TRACKER_TOKEN ?? 'test-token-0123456789abcdef0123456789';
  const stateDir = await mkdtemp(join(tmpdir(), 'tracker-test-'));
  if (stored) await cp(stored, stateDir, { recursive: true });
  const logs: LogEntry[] = [];
  const tracker = await startTracker({
    configText: JSON.stringify(config),
    variables: { TRACKER_TOKEN: token, ...variables },
    stateDir,
    onLog(entry) {
      logs.push(entry);
      if (process.env.TRACKER_TEST_LOGS) console.log(JSON.stringify(entry));
    },
  });
  return {
    ...tracker,
    token,
    logs,
    stateDir,
    /** `fetch` with the token, and a JSON content type where there is a body. */
    api(path: string, init: RequestInit = {}) {
      const headers = new Headers(init.headers);
      if (!headers.has('authorization')) headers.set('authorization', `Bearer ${token}`);
      if (init.body && !headers.has('content-type')) headers.set('content-type', 'application/json');
      return fetch(tracker.url + path, { ...init, headers });
    },
    /** Stops it, and leaves its state. */
    halt: tracker.stop,
    async stop() {
      await tracker.stop();
      await rm(stateDir, { recursive: true, force: true });
    },
  };
}
