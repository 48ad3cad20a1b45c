import { lchown, mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { installOnDemand } from '../../support/install.ts';

export type CliName = keyof typeof CLIS;

/** The CLIs that can are set to ask before they run this. */
export const GUARDED_COMMAND = 'touch approved.txt';

const DUMMY_KEY = 'dummy-key-for-the-model-stub';

const CLIS = {
  claude: {
    install: () => installOnDemand('@anthropic-ai/claude-code', '2.1.358'),
    args: [],
    inlineArgs: ['--settings', '{"env":{"CLAUDE_CODE_NO_FLICKER":"0"}}'],
    files: (project: string) => ({
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [project]: { hasTrustDialogAccepted: true } },
      }),
      '.claude/settings.json': JSON.stringify({
        skipDangerousModePermissionPrompt: true,
        // The broker turns suggestions off, but a user's settings can turn them on again.
        env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'true' },
        permissions: { ask: [`Bash(${GUARDED_COMMAND})`] },
      }),
    }),
  },
  codex: {
    install: () => installOnDemand('@openai/codex', '0.177.3'),
    // With this flag the broker does not add the one that turns approvals off.
    args: ['--dangerously-bypass-hook-trust'],
    inlineArgs: ['--no-alt-screen'],
    files: (project: string, modelUrl: string) => ({
      '.codex/config.toml': `check_for_update_on_startup = false
approval_policy = "on-request"
sandbox_mode = "read-only"
model_provider = "stub"
[model_providers.stub]
name = "stub"
base_url = "${modelUrl}/v1"
env_key = "STUB_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[projects."${project}"]
trust_level = "trusted"
`,
    }),
  },
  opencode: {
    install: () => installOnDemand('opencode-ai', '1.19.5'),
    args: [],
    inlineArgs: [],
    files: (_project: string, modelUrl: string) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        autoupdate: false,
        share: 'disabled',
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${modelUrl}/v1`, apiKey: DUMMY_KEY } } },
        permission: { bash: { '*': 'allow', 'touch *': 'ask' } },
      }),
    }),
  },
  copilot: {
    install: () => installOnDemand('@github/copilot', '1.0.102'),
    args: [],
    inlineArgs: [],
    files: (project: string) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: [project] }) }),
  },
  pi: {
    install: () => installOnDemand('@earendil-works/pi-coding-agent', '1.11.0'),
    args: [],
    inlineArgs: [],
    files: (_project: string, modelUrl: string) => ({
      '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: modelUrl, apiKey: DUMMY_KEY } } }),
    }),
  },
};

/** All the environment that the CLIs get, beside the broker's scratch home. */
export function environmentFor(modelUrl: string) {
  return {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: DUMMY_KEY,
    STUB_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // Or opencode waits over a minute for an install before it loads any plugin.
    npm_config_offline: 'true',
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: modelUrl,
    COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
    COPILOT_MODEL: 'claude-sonnet-4.5',
    PI_OFFLINE: '1',
    PI_TELEMETRY: '0',
    PI_SKIP_VERSION_CHECK: '1',
  };
}

/** Installs the CLI if need be, settles its first-run questions in `home`, and gives the recipe that starts it. */
export async function prepareCli(name: CliName, home: string, modelUrl: string, inline: boolean) {
  const { install, args, inlineArgs, files } = CLIS[name];
  const project = join(home, 'shop');
  await mkdir(project, { recursive: true });
  for (const [path, content] of Object.entries(files(project, modelUrl))) {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), content);
  }
  await shareWithAgent(home);
  return {
    cli: join(await install(), 'node_modules', '.bin', name),
    args: [...args, ...(inline ? inlineArgs : [])],
    cwd: project,
  };
}

/** Gives what the test wrote in `home` to that folder's owner, who is `nobody` when the test runs as root. */
export async function shareWithAgent(home: string) {
  const { uid, gid } = await stat(home);
  for (const path of await readdir(home, { recursive: true })) await lchown(join(home, path), uid, gid);
}
