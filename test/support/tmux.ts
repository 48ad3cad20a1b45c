import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { launchesIn } from './host.ts';
import { scratchFolder } from './program.ts';
import { until } from './wait.ts';

/** A project, and a tmux server whose socket is in the scratch home. Only its panes have `~/bin` on their PATH. */
export function setUpTmux() {
  const home = realpathSync(scratchFolder());
  const project = join(home, 'my shop');
  mkdirSync(project);
  const PATH = `${home}/bin:${process.env.PATH}`;
  const env = { PATH, HOME: home, TMUX_TMPDIR: home, SHELL: '/bin/sh', LANG: 'C.UTF-8' };
  const tmux = (...args) => execFileSync('tmux', ['-f', '/dev/null', ...args], { env, cwd: project }).toString();
  onTestFinished(() => void spawnSync('tmux', ['kill-server'], { env }));
  const launched = (count) => until(() => launchesIn(home).length === count && launchesIn(home).at(-1), 'the launch');
  return { home, project, tmux, launched };
}
