import { parseSource } from '../config-file.ts';
import { linkOf } from '../host/dial.ts';
import { judgeNamed } from '../host/judge.ts';
import { configuredAgents } from '../host/settings.ts';
import { upStateFolder } from '../local/folders.ts';
import { listRunning } from '../local/running.ts';
import { whyNoDesktop } from '../serve/desktop.ts';
import { isLocked, lockState } from '../serve/state-folder.ts';
import { parsePort, UsageError } from '../usage.ts';
import { composeConfig, findUserConfig, LOCAL_RELAY } from './config.ts';
import { HELP, readFlags } from './options.ts';
import { installService, removeService, serviceOf } from './service.ts';
import { type Plan, watch } from './watch.ts';

export async function run(args: string[]): Promise<number> {
  const flags = readFlags(args);
  if (flags.help || flags['remove-service']) {
    console.log(flags.help ? HELP : await removeService());
    return 0;
  }
  const source = findUserConfig(flags.config);
  const link = flags.connect === undefined ? undefined : linkOf(flags.connect, flags.relay);
  const relay = flags.relay ?? (link ? undefined : LOCAL_RELAY);
  const noDesktop = link ? undefined : await whyNoDesktop();
  const agents = source ? parseSource(source, (text) => configuredAgents(text, relay, process.env)) : {};
  const plan: Plan = {
    flags,
    source,
    relay,
    noDesktop,
    judge: judgeNamed(flags.judge),
    port: flags.port === undefined ? undefined : parsePort(flags.port),
    agents: agents === 'ambiguous' ? {} : agents,
    tracker: link ? { link } : { configText: composeConfig(source, flags, !noDesktop) },
  };

  if (flags['install-service']) {
    const configText = 'configText' in plan.tracker ? plan.tracker.configText : (source?.text ?? '{}');
    console.log(await installService(serviceOf(flags, configText)));
    return 0;
  }
  if (isLocked(upStateFolder())) return reportRunning(args.length > 0);
  const unlock = lockState(upStateFolder());
  try {
    await watch(plan);
    return 0;
  } finally {
    unlock();
  }
}

/** A second `up` gives the first one's link, which is how that of a service is found. */
function reportRunning(hasOptions: boolean): number {
  const { pid, dashboard } = listRunning().find(({ command }) => command === 'up') ?? {};
  const running = pid === undefined ? '"up" is already starting.' : `"up" is already running, as process ${pid}.`;
  if (hasOptions) throw new UsageError(`${running} Stop it first, to start it with other options.`);
  console.log(running);
  if (dashboard) console.log(`Dashboard  ${dashboard}`);
  return 0;
}
