import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { composeConfig } from '../../../../cli/up/config.ts';
import { readFlags } from '../../../../cli/up/options.ts';
import { installService, removeService, serviceOf } from '../../../../cli/up/service.ts';
import { systemdUnit } from '../../../../cli/up/service-files.ts';
import { parseConfig } from '../../../../src/config/parse.ts';
import { thresholdsFor } from '../../../../src/config/thresholds.ts';
import { scratchFolder } from '../../../support/program.ts';

let home: string;
beforeEach(() => {
  home = scratchFolder();
  vi.stubEnv('HOME', home);
  for (const name of ['XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'NTFY_TOKEN']) vi.stubEnv(name, '');
  return () => vi.unstubAllEnvs();
});

describe('the configuration', () => {
  function configOf(args, text?) {
    const config = parseConfig(composeConfig(text && { name: 'mine.json', text }, readFlags(args), true), process.env);
    const { mode } = thresholdsFor(config, config.relayServers[0]);
    return { ...config, mode, channels: config.alerting.flatMap((each) => (each.enabled ? each.channel : [])) };
  }

  it('observes, with desktop notices, until a flag or a setting says to act', () => {
    expect(configOf([])).toMatchObject({ mode: 'observe', channels: ['desktop'], relayServers: [{ id: 'local' }] });
    expect(configOf([], '{"autoRestart": true}').mode).toBe('observe');
    expect(configOf([], '{"mode": "act"}').mode).toBe('act');
    expect(configOf(['--act'], '{"relayServers": [{"id": "local", "mode": "observe"}]}').mode).toBe('act');
  });

  it("adds the flags' channels to the file's, which can switch the desktop off", () => {
    vi.stubEnv('NTFY_TOKEN', 'tk_secret');
    const args = ['--ntfy', 'https://ntfy.example.com/base/agents', '--webhook', 'https://hooks.slack.com/services/x'];
    const config = configOf(args, '{"alerting": {"channel": "desktop", "enabled": false}}');
    expect(config.channels).toEqual(['slack', 'ntfy']);
    expect(config.alerting.at(-1)).toMatchObject({
      ntfyUrl: 'https://ntfy.example.com/base',
      ntfyTopic: 'agents',
      ntfyToken: 'tk_secret',
    });
  });

  it.each([
    [[], '{\n"idleTreshold": "1m"}', /mine\.json.*\n.*idleThreshold.*line 2/],
    [[], '{"relayServers": [{"id": "local", "url": "http://127.0.0.1:1"}]}', /take its url and type out of mine\.json/],
    [['--webhook', 'example.com'], undefined, /--webhook expects/],
    [['--connect', 'https://tracker.example.com', '--act'], undefined, /--act is for the tracker/],
  ])('names the mistake in %j %s', (args, text, message) => {
    expect(() => configOf(args, text)).toThrow(message);
  });
});

describe('the service', () => {
  /** Stands in for the service manager, and is all that there is on the PATH. */
  function managerCalls(name, exitCode = 0) {
    mkdirSync(join(home, 'my bin'));
    writeFileSync(join(home, 'my bin', name), `#!/bin/sh\necho "$@" >> "$HOME/calls"\nexit ${exitCode}\n`, {
      mode: 0o755,
    });
    vi.stubEnv('PATH', `${home}/my bin:.`);
    return () => readFileSync(join(home, 'calls'), 'utf8').trim().split('\n');
  }
  const service = (...args) => serviceOf(readFlags(['--install-service', ...args]), '{"advice": ["${ADVICE}"]}');

  it("is a private unit with this shell's PATH, the flags and the variables that it needs, and can be removed", async () => {
    const calls = managerCalls('systemctl');
    vi.stubEnv('ADVICE', '100% "sure"');
    vi.stubEnv('UNRELATED_KEY', 'no');
    expect(await installService(service('--act', '--config', 'mine.json'), 'linux')).toContain('It is started');
    const path = join(home, '.config/systemd/user/progress-tracker.service');
    const unit = readFileSync(path, 'utf8');
    expect(unit).toContain(`progress-tracker.js" "up" "--act" "--config=${process.cwd()}/mine.json"\n`);
    expect(unit).toContain(`Environment="PATH=${home}/my bin:/`);
    expect(unit).toContain('Environment="ADVICE=100%% \\"sure\\""');
    expect(unit).not.toContain('UNRELATED');
    expect(statSync(path).mode & 0o777).toBe(0o600);

    await removeService('linux');
    expect(existsSync(path)).toBe(false);
    expect(calls()).toEqual([
      '--user daemon-reload',
      '--user enable --now progress-tracker.service',
      '--user disable --now progress-tracker.service',
    ]);
    expect(await removeService('linux')).toMatch(/^No service is installed/);
  });

  it('is a launchd agent on macOS, and says so when it could not be started', async () => {
    managerCalls('launchctl', 1);
    const said = await installService(service('--webhook', 'https://example.com/?a=1&b=<2>'), 'darwin');
    expect(said).toMatch(/not started, because launchctl failed\nTo start it: launchctl bootstrap gui/);
    const plist = readFileSync(join(home, 'Library/LaunchAgents/dev.progress-tracker.up.plist'), 'utf8');
    expect(plist).toContain('<string>--webhook=https://example.com/?a=1&#38;b=&#60;2&#62;</string>');
  });

  it.skipIf(spawnSync('systemd-analyze', ['--version']).status !== 0)('is a unit that systemd accepts', () => {
    const path = join(home, 'progress-tracker.service');
    writeFileSync(path, systemdUnit(service('--webhook', 'https://example.com/%41$HOME')));
    expect(readFileSync(path, 'utf8')).toContain('/%%41$$HOME"');
    expect(execFileSync('sh', ['-c', 'systemd-analyze verify "$0" 2>&1', path]).toString()).not.toContain(
      'progress-tracker',
    );
  });
});
