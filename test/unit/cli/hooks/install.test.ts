import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { run } from '../../../../cli/hooks/index.ts';
import { withHooks, withoutHooks } from '../../../../cli/hooks/merge.ts';
import { hookSettings } from '../../../../cli/hooks/settings.ts';
import { announce } from '../../../../cli/local/running.ts';
import { readHook } from '../../../../src/reading/hooks.ts';

const OURS = hookSettings('claude', 'sh /x/progress-tracker/post-hook.sh one');
const THEIRS = `{
    // Chosen with care.
    "model": "opus",
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done"}]} // keep
        ]
        /* more to come */
    },
    "big": 12345678901234567890 // last
}
`;

describe('merging', () => {
  it.each([THEIRS, THEIRS.replaceAll('\n', '\r\n'), '{\n\t"a": 1\n}\n'])('is undone to the byte in %j', (text) => {
    const merged = withHooks(text, OURS);
    expect(parse(merged).hooks.Stop.at(-1)).toEqual(OURS.Stop);
    expect(withHooks(merged, OURS)).toBe(merged);
    expect(withoutHooks(merged)).toBe(text);
  });

  it('replaces its own earlier hooks and keeps the others', () => {
    const moved = hookSettings('claude', 'sh /x/progress-tracker/post-hook.sh two');
    const { Stop } = parse(withHooks(withHooks(THEIRS, OURS), moved)).hooks;
    expect(Stop.map(({ hooks }) => hooks[0].command)).toEqual(['say done', moved.Stop.hooks[0].command]);
  });

  it('takes only its own hook from a group that the user has added to', () => {
    const group = { matcher: 'Bash', hooks: [...OURS.Stop.hooks, { command: 'mine' }] };
    expect(JSON.parse(withoutHooks(JSON.stringify({ hooks: { Stop: [group] } })))).toEqual({
      hooks: { Stop: [{ matcher: 'Bash', hooks: [{ command: 'mine' }] }] },
    });
  });

  it('keeps any other settings, in any layout', () => {
    const group = fc.record({ hooks: fc.array(fc.record({ command: fc.string() })) });
    const hooks = fc.dictionary(fc.constantFrom('Stop', 'Other'), fc.array(group, { minLength: 1 }), { minKeys: 1 });
    const settings = fc.record({ before: fc.jsonValue(), hooks, after: fc.string() }, { requiredKeys: [] });
    fc.assert(
      fc.property(settings, fc.constantFrom('', '  ', '\t'), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        const merged = withHooks(text, OURS);
        expect(JSON.parse(merged).hooks.SessionEnd).toEqual([OURS.SessionEnd]);
        expect(JSON.parse(withoutHooks(merged))).toEqual(JSON.parse(text));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it.each(['claude', 'codex', 'copilot', 'gemini'])('subscribes %s only to events that are read', (cli) => {
    const fields = {
      agent_id: 'a',
      tool_calls: [{}],
      notification_type: cli === 'gemini' ? 'ToolPermission' : 'permission_prompt',
    };
    for (const name of Object.keys(hookSettings(cli, 'x'))) {
      expect(readHook(cli, { hook_event_name: name, ...fields }).events, name).not.toEqual([]);
    }
  });
});

describe('the command', () => {
  let home: string;
  let file: string;
  let printed: string[];

  beforeEach(() => {
    home = fs.mkdtempSync(join(tmpdir(), 'hooks-'));
    file = join(home, '.claude/settings.json');
    fs.mkdirSync(join(home, '.claude'));
    vi.stubEnv('HOME', home);
    const unset = ['XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME'];
    for (const name of [...unset, 'TRACKER_URL', 'TRACKER_TOKEN']) vi.stubEnv(name, '');
    vi.stubEnv('TRACKER_PUSH_TOKEN', 'push-token');
    vi.stubGlobal('fetch', async () => Response.json({}));
    printed = [];
    vi.spyOn(console, 'log').mockImplementation((line) => printed.push(line));
    vi.spyOn(console, 'error').mockImplementation(() => {});
  });

  afterEach(() => {
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
    fs.rmSync(home, { recursive: true });
  });

  it("prints settings and leaves the CLI's file alone", async () => {
    await run(['gemini', '--url', 'https://tracker.example/', '--relay', 'lab', '--agent', "Bo's $1"]);
    const [handler] = JSON.parse(printed.join('')).hooks.AfterTool[0].hooks;
    expect(handler).toMatchObject({ name: 'progress-tracker', timeout: 3000 });
    expect(handler.command).toContain("'https://tracker.example/api/relays/lab/hooks/gemini?agent=Bo%27s+%241'");
    expect(fs.existsSync(join(home, '.gemini'))).toBe(false);
  });

  it('keeps a link, the permissions and a backup, and does nothing the second time', async () => {
    const target = join(home, 'dotfile.json');
    fs.writeFileSync(target, `\ufeff${THEIRS}`);
    fs.chmodSync(target, 0o664);
    fs.symlinkSync('../dotfile.json', file);
    await run(['claude', '--install']);
    await run(['claude', '--install']);
    expect(fs.lstatSync(file).isSymbolicLink()).toBe(true);
    expect(fs.statSync(target).mode & 0o777).toBe(0o664);
    expect(fs.readFileSync(target, 'utf8')).toContain('PostToolBatch');
    const backups = fs.globSync(`${file}.*.bak`).map((path) => fs.readFileSync(path, 'utf8'));
    expect(backups).toEqual([`\ufeff${THEIRS}`]);
    await run(['claude', '--uninstall']);
    expect(fs.readFileSync(target, 'utf8')).toBe(`\ufeff${THEIRS}`);
  });

  it.each([
    [{ disableAllHooks: true }, true],
    [{ hooksConfig: { enabled: false } }, true],
    [{ disableAllHooks: false }, false],
  ])('warns if %j switches every hook off', async (settings, warns) => {
    fs.writeFileSync(file, JSON.stringify(settings));
    await run(['claude', '--install']);
    expect(vi.mocked(console.error).mock.calls.join().includes('No hook will run')).toBe(warns);
  });

  it('changes nothing without a token, unless one is already stored', async () => {
    vi.stubEnv('TRACKER_PUSH_TOKEN', '');
    await expect(run(['claude', '--install'])).rejects.toThrow('There is no token for http://127.0.0.1:8787');
    expect(fs.existsSync(file)).toBe(false);
    vi.stubEnv('TRACKER_PUSH_TOKEN', 'push-token');
    await run(['codex', '--install']);
    vi.stubEnv('TRACKER_PUSH_TOKEN', '');
    expect(await run(['claude', '--install'])).toBe(0);
  });

  it('finds the tracker that runs here, with its relay and its token', async () => {
    vi.stubEnv('TRACKER_PUSH_TOKEN', '');
    const fetch = vi.fn(async () => Response.json({ token: 'fetched' }));
    vi.stubGlobal('fetch', fetch);
    onTestFinished(
      announce({ command: 'up', tracker: { url: 'http://127.0.0.1:4321', token: 'admin' }, relay: 'laptop' }),
    );
    await run(['claude', '--install']);
    expect(fetch.mock.calls).toMatchObject([
      ['http://127.0.0.1:4321/api/relays/laptop/push-token', { headers: { Authorization: 'Bearer admin' } }],
    ]);
    expect(fs.readFileSync(file, 'utf8')).toContain('http://127.0.0.1:4321/api/relays/laptop/hooks/claude');
  });

  it('lets a hook wait for an answer only when told to, and never one that would hide its dialog', async () => {
    const dialogHook = (path) => JSON.parse(fs.readFileSync(path, 'utf8')).hooks.PermissionRequest[0].hooks[0];
    await run(['claude', '--install']);
    expect(dialogHook(file).command).not.toContain(' answer ');
    await run(['claude', '--install', '--allow-answers']);
    expect(dialogHook(file).command).toContain(' answer ');
    await run(['codex', '--install', '--allow-answers']);
    expect(dialogHook(join(home, '.codex/hooks.json'))).toMatchObject({ timeout: 3 });
  });

  it('creates a missing file to install, but not to uninstall', async () => {
    await run(['codex', '--uninstall']);
    expect(fs.existsSync(join(home, '.codex'))).toBe(false);
    await run(['codex', '--install']);
    expect(JSON.parse(fs.readFileSync(join(home, '.codex/hooks.json'), 'utf8')).hooks).toHaveProperty('Interrupt');
  });

  it.each([
    ['{\n"a": 1\n"b": 2}', 'it is not valid JSON (line 3: comma expected)'],
    ['[]', 'it does not hold a JSON object'],
    ['{"hooks": []}', 'its "hooks" is not an object'],
    ['{"hooks": {"Stop": "x"}}', 'its "hooks.Stop" is not a list'],
    [Buffer.from('{"a":"\xe9"}', 'latin1'), 'it is not UTF-8 text'],
  ])('refuses %s', async (content, reason) => {
    fs.writeFileSync(file, content);
    await expect(run(['claude', '--install'])).rejects.toThrow(`${file} was left as it is, because ${reason}.`);
    expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
  });

  it.each([
    [['vim'], 'Expected one of claude, codex, copilot, gemini, opencode, pi, got "vim"'],
    [['claude', '--url', 'tracker.example'], '--url expects an address'],
    [['claude', '--install', '--uninstall'], 'not both'],
  ])('explains the mistake in %j', async (args, message) => {
    await expect(run(args)).rejects.toThrow(message);
  });
});
