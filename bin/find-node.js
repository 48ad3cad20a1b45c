// The tools need Node 22.19 or newer. This finds one, and runs on older versions so that it can.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const NPM_NODE_VERSION = '24.21.0';
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'progress-tracker');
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

const SOURCES = [
  {
    name: 'Node 24 from conda-forge',
    folder: 'node-conda',
    binary: IS_WINDOWS ? 'node.exe' : 'bin/node',
    isAvailable: () => succeeds('micromamba', ['--version'], { stdio: 'ignore' }),
    install: (cwd) =>
      succeeds(
        'micromamba',
        ['create', '-qy', '-p', './env', '--override-channels', '-c', 'conda-forge', 'nodejs=24'],
        { cwd },
      ),
    result: 'env',
  },
  {
    name: `${npmPackage()}@${NPM_NODE_VERSION} from npm`,
    folder: `node-${NPM_NODE_VERSION}`,
    binary: IS_WINDOWS ? 'bin/node.exe' : 'bin/node',
    isAvailable: () => true,
    install: (cwd) =>
      succeeds(
        'npm',
        [
          'install',
          '--prefix=.',
          '--global=false',
          '--ignore-scripts',
          '--no-audit',
          '--no-fund',
          `${npmPackage()}@${NPM_NODE_VERSION}`,
        ],
        { cwd },
      ),
    result: `node_modules/${npmPackage()}`,
  },
];

function binaryOf(source) {
  return join(CACHE, source.folder, source.binary);
}

/** Installs in a scratch folder first, so that an interrupted or concurrent download is never taken for a whole one. */
function download(source) {
  console.error(`Node ${process.versions.node} is not supported. Installing ${source.name} in ${CACHE}, once.`);
  const scratch = join(CACHE, `download-${process.pid}`);
  mkdirSync(scratch, { recursive: true });
  try {
    if (source.install(scratch)) renameSync(join(scratch, source.result), join(CACHE, source.folder));
  } catch (error) {
    if (!existsSync(binaryOf(source))) console.error(error.message);
  }
  rmSync(scratch, { recursive: true, force: true });
  return existsSync(binaryOf(source));
}

/** The path of a supported Node: this one, or one fetched before, or one fetched now. */
export function findNode() {
  if (isSupported()) return process.execPath;
  const source =
    SOURCES.find((each) => existsSync(binaryOf(each))) ?? SOURCES.find((each) => each.isAvailable() && download(each));
  if (source) return binaryOf(source);
  console.error('Progress Tracker needs Node 22.19+ or 24+, and could not fetch it. Install one from nodejs.org.');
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
