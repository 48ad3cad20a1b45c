import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { cliWith } from '../../src/clis/index.ts';
import { HOOK_CLIS } from '../../src/reading/hooks.ts';
import { UsageError } from '../usage.ts';
import { type Edit, editFile } from './files.ts';
import { DEFAULT_URL, type FoundTokens, findDestination } from './find.ts';
import { switchedOffBy, withHooks, withoutHooks } from './merge.ts';
import { pluginFor, setPlugin } from './plugin.ts';
import { hookUrl, type Target, tokenPath, writeScript, writeToken } from './script.ts';
import { hasPlugin, installOf, settingsFor, settingsPath } from './settings.ts';
import { findPushToken } from './token.ts';

const HELP = `Usage: progress-tracker hooks <${HOOK_CLIS.join('|')}> [options]

Prints the settings or the plugin that make an agent CLI report to the tracker, and
writes the script that they run to ~/.config/progress-tracker/.

  --install        Merge the settings into the CLI's own file, keeping a backup
  --uninstall      Take them out again
  --allow-answers  Let a person answer the dialogs of Claude Code or opencode from afar
  --file FILE      That file, if it is not the CLI's usual one
  --url URL        The tracker (default: $TRACKER_URL, the one running here, or ${DEFAULT_URL})
  --relay ID       The relay that the agents belong to (default: the host running here, or main)
  --agent NAME     Name the agent (default: $TRACKER_AGENT in the agent's environment)

--install stores the relay's push token in a private file. It takes the token from
TRACKER_PUSH_TOKEN or from the tracker or host running here, or asks the tracker for
it with TRACKER_TOKEN.`;

const NO_TOKEN = 'No token is stored, so the agents need TRACKER_PUSH_TOKEN in their environment.';

function edit(path: string, change: (text: string) => string): Edit {
  try {
    return editFile(path, change);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${path} was left as it is, because ${error.message}.`);
  }
}

function print(target: Target): void {
  const [script, path, isPlugin] = [writeScript(), settingsPath(target.cli), hasPlugin(target.cli)];
  console.log((isPlugin ? pluginFor(target) : withHooks('', settingsFor(target))).trimEnd());
  if (isPlugin) console.error(`This plugin runs ${script}. Add --install to save it as ${path}.`);
  else console.error(`These settings run ${script}. Add --install to merge them into ${path}.`);
  if (!existsSync(tokenPath(target))) console.error(NO_TOKEN);
}

async function install(target: Target, path: string, tokens: FoundTokens): Promise<void> {
  const { token, warning } = await findPushToken(target, tokens);
  if (!token && !existsSync(tokenPath(target))) {
    const cause =
      warning ??
      `There is no token for ${target.url}. Start "progress-tracker up", or set TRACKER_PUSH_TOKEN or TRACKER_TOKEN.`;
    throw new UsageError(`${cause}\nNothing was changed.`);
  }
  writeScript();
  const isPlugin = hasPlugin(target.cli);
  const { text, changed, backup } = isPlugin
    ? setPlugin(path, pluginFor(target))
    : edit(path, (old) => withHooks(old, settingsFor(target)));
  if (token) writeToken(target, token);
  console.log(`${changed ? 'Installed the hooks in' : 'The hooks are already in'} ${path}`);
  if (backup) console.log(`The old file is kept as ${backup}`);
  console.log(`They post to ${hookUrl(target)}`);
  if (token) console.log(`The push token is in ${tokenPath(target)}`);
  if (changed) console.log(installOf(target.cli).afterwards);
  if (warning) console.error(warning);
  const offSwitch = isPlugin ? undefined : switchedOffBy(text);
  if (offSwitch) console.error(`No hook will run until you take "${offSwitch}" out of that file.`);
  if (target.allowAnswers && !cliWith('dialogs', target.cli)?.dialogs.held) {
    const other = cliWith('dialogs', target.cli)?.dialogs.keys
      ? ' A host with --allow-answers may reach its dialogs.'
      : '';
    console.error(`The hooks of ${target.cli} cannot carry an answer.${other}`);
  }
}

function uninstall(cli: string, path: string): void {
  const { changed, backup } = hasPlugin(cli) ? setPlugin(path, '') : edit(path, withoutHooks);
  console.log(changed ? `Removed the hooks from ${path}` : `${path} has no hooks of Progress Tracker's`);
  if (backup) console.log(`The old file is kept as ${backup}`);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      install: { type: 'boolean' },
      uninstall: { type: 'boolean' },
      'allow-answers': { type: 'boolean' },
      file: { type: 'string' },
      url: { type: 'string' },
      relay: { type: 'string' },
      agent: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const [cli, ...extra] = positionals;
  if (!cli || !HOOK_CLIS.includes(cli) || extra.length > 0) {
    const given = cli === undefined ? '' : `, got "${positionals.join(' ')}"`;
    throw new UsageError(`Expected one of ${HOOK_CLIS.join(', ')}${given}.\n\n${HELP}`);
  }
  if (values.install && values.uninstall) throw new UsageError('Give --install or --uninstall, not both.');
  if (values.file && !values.install && !values.uninstall)
    throw new UsageError('--file needs --install or --uninstall.');
  if (values.relay === '') throw new UsageError("--relay expects a relay's id.");

  const { url, relay, tokens } = await findDestination(values);
  const target: Target = { cli, url, relay, agent: values.agent, allowAnswers: values['allow-answers'] };
  const path = values.file ?? settingsPath(cli);
  if (values.uninstall) uninstall(cli, path);
  else if (values.install) await install(target, path, tokens);
  else print(target);
  return 0;
}
