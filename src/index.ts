import { runCron } from './cron.ts';
import type { Env } from './env.ts';
import { app } from './http/app.ts';

export { RelayMonitor } from '../durable-objects/relay-monitor.ts';

export default {
  fetch: app.fetch,
  scheduled: (controller, env) => runCron(env, controller.scheduledTime),
} satisfies ExportedHandler<Env>;
