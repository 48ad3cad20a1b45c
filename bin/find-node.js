// The tools need Node 22.19 or newer. This finds one, and runs on older versions so that it can.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const NPM_NODE_VERSION = '24.22.2';
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'progress-tracker');
const RECORD = join(CACHE, 'node-path');
const IS_WINDOWS = process.platform === 'win32';

export function isSupported(version = process.versions.node) {
  const [major, minor] = version.split('.').map(Number);
  return major >= 24 || (major === 22 && minor >= 19);
}

/** Standard output stays clean for commands such as `replay --json`. */
function succeeds(command, args, options) {
  return spawnSync(command, args, { stdio: ['ignore', 2, 2], shell: IS_WINDOWS, ...options }).status === 0;
}

function npmPackage() {
  const platform = IS_WINDOWS ? 'win' : process.platform;
  const isAppleSilicon = platform === 'darwin' && process.arch === 'arm64';
  return `node-${isAppleSilicon ? 'bin-' : ''}${platform}-${process.arch}`;
}

function fromConda(folder) {
  if (!succeeds('micromamba', ['--version'], { stdio: 'ignore' })) return undefined;
  console.error(`Installing Node 24 from conda-forge in ${CACHE}, once.`);
  const args = ['create', '-q', '-y', '-p', './env', '--override-channels', '-c', 'conda-forge', 'nodejs=24'];
  return succeeds('micromamba', args, { cwd: folder }) && join(folder, 'env', IS_WINDOWS ? 'node.exe' : 'bin/node');
}

function fromNpm(folder) {
  const build = `${npmPackage()}@${NPM_NODE_VERSION}`;
  console.error(`Installing ${build} from npm in ${CACHE}, once.`);
  const args = ['install', '--prefix=.', '--global=false', '--ignore-scripts', '--no-audit', '--no-fund', build];
  const binary = join(folder, 'node_modules', npmPackage(), 'bin', IS_WINDOWS ? 'node.exe' : 'node');
  return succeeds('npm', args, { cwd: folder }) && binary;
}

/** Each try has a folder of its own and is recorded only when whole, so an interrupted or concurrent one does no harm. */
function fetchNode() {
  mkdirSync(CACHE, { recursive: true });
  for (const install of [fromConda, fromNpm]) {
    const folder = mkdtempSync(join(CACHE, 'node-'));
    const node = install(folder);
    if (node && succeeds(node, ['--version'], { stdio: 'ignore', shell: false })) {
      writeFileSync(RECORD, node);
      return node;
    }
    rmSync(folder, { recursive: true, force: true });
  }
  return undefined;
}

/** The path of a supported Node: this one, or one fetched before, or one fetched now. */
export function findNode() {
  if (isSupported()) return process.execPath;
  const known = existsSync(RECORD) && readFileSync(RECORD, 'utf8');
  if (known && existsSync(known)) return known;
  console.error(`Progress Tracker needs Node 22.19+ or 24+, and this is ${process.versions.node}.`);
  const node = fetchNode();
  if (node) return node;
  console.error('A newer Node could not be fetched. Install one from https://nodejs.org and try again.');
  process.exit(1);
}

/** The environment in which `node` means the given one. */
export function environmentFor(node) {
  return { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
}

/** Runs a program in this one's place: it gets this one's signals, and its exit code becomes this one's. */
export function handOver(command, args, options) {
  const child = spawn(command, args, { stdio: 'inherit', ...options });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
