import { isDeepStrictEqual } from 'node:util';
import { within } from '../../../src/deadline.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import type { Observation, Workspace } from '../../../src/domain/observation.ts';
import type { Agent } from '../backends/backend.ts';
import { lockSettings } from './locks.ts';
import { type ActiveTrail, readTrails } from './trail.ts';
import { readWorkspace } from './workspace.ts';

/** A slower `git status` is left to finish, and a later poll takes its result. */
const GIT_PATIENCE_MS = SECOND;
/** Beside an agent at rest, a folder waits half as long as it has been unchanged, up to this. */
const LONGEST_REST_MS = MINUTE;
/** Git is costly to start, so every folder waits a second for each folder beyond this many. */
const FEW_FOLDERS = 10;

interface Folder {
  round: number;
  trails: ActiveTrail[];
  workspace?: Workspace;
  isReading: boolean;
  readAt: number;
  changedAt: number;
  waited?: Promise<unknown>;
}

/** What agents' working folders tell. Each is read once a round, however many agents share it. */
export class Folders {
  readonly #ignored: string[];
  readonly #folders = new Map<string, Folder>();
  #round = 0;

  constructor(ignored: string[]) {
    this.#ignored = ignored;
  }

  nextRound(): void {
    for (const [path, { round }] of this.#folders) if (round < this.#round - 1) this.#folders.delete(path);
    this.#round++;
  }

  async read(
    { name, cwd }: Agent,
    shared: boolean,
    isActive = true,
  ): Promise<Pick<Observation, 'trail' | 'workspace'>> {
    if (cwd === undefined) return {};
    const folder = this.#folders.get(cwd) ?? { round: -1, trails: [], isReading: false, readAt: 0, changedAt: 0 };
    this.#folders.set(cwd, folder);
    if (folder.round !== this.#round) this.#reread(cwd, folder, isActive);
    await folder.waited;
    const own = folder.trails.find(({ agents }) => agents.includes(name)) ?? (shared ? undefined : folder.trails[0]);
    // The progress files name no agent, and one's task or progress must not pass for its neighbour's.
    const unowned = shared && { progressStamp: undefined, currentTask: undefined };
    return { trail: own?.trail, workspace: folder.workspace && { ...folder.workspace, shared, ...unowned } };
  }

  #reread(path: string, folder: Folder, isActive: boolean): void {
    folder.round = this.#round;
    folder.trails = readTrails(path);
    const forQuiet = isActive ? 0 : (folder.readAt - folder.changedAt) / 2;
    const rest = Math.min(LONGEST_REST_MS, Math.max(forQuiet, (this.#folders.size - FEW_FOLDERS) * SECOND));
    if (folder.isReading || Date.now() < folder.readAt + rest) return;
    folder.isReading = true;
    const reading = readWorkspace(path, [...this.#ignored, lockSettings(path).path]).then((workspace) => {
      const now = Date.now();
      const isSame = folder.readAt > 0 && isDeepStrictEqual(workspace, folder.workspace);
      Object.assign(folder, { workspace, isReading: false, readAt: now, changedAt: isSame ? folder.changedAt : now });
    });
    folder.waited = Promise.allSettled([within(GIT_PATIENCE_MS, 'git', reading)]);
  }
}
