import { basename } from 'node:path';
import type { Agent } from '../backends/backend.ts';
import { checkoutOf } from '../context/place.ts';
import type { Roster } from '../roster.ts';

const MAX_PART_CHARS = 40;
const TRUNKS = ['main', 'master', 'trunk'];

/** "shop" on the trunk, "shop-fix-cart" on a branch or in a detached worktree, and the folder's name outside git. */
export function nameOfFolder(folder: string): string {
  const { root = folder, project = basename(folder), branch = basename(root) } = checkoutOf(folder) ?? {};
  const [repository, work] = [slug(project) || 'agent', TRUNKS.includes(branch) ? '' : slug(branch)];
  if (`${work}-`.startsWith(`${repository}-`)) return work;
  return work ? `${repository}-${work}` : repository;
}

/** One word, so that it can be typed in a shell, in Slack and in an address. */
function slug(text: string): string {
  const chars = [...text.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, '-')].slice(0, MAX_PART_CHARS);
  return chars.join('').replace(/^[-.]+|[-.]+$/g, '');
}

export function isSameCheckout(one: string | undefined, other: string | undefined): boolean {
  const rootOf = (folder: string): string => checkoutOf(folder)?.root ?? folder;
  return one !== undefined && other !== undefined && rootOf(one) === rootOf(other);
}

/** Gives out names. One goes to a newcomer only when its holder has ended in the newcomer's own working tree. */
export class Names {
  readonly #roster: () => Roster;
  /** Spoken for in this round of listing, though the roster may not show it. */
  readonly #held = new Set<string>();

  constructor(roster: () => Roster) {
    this.#roster = roster;
  }

  nextRound(): void {
    this.#held.clear();
  }

  hold(name: string): string {
    this.#held.add(name);
    return name;
  }

  /** `wanted`, or failing that the same with the lowest number that is free. */
  give(wanted: string, newcomer: Pick<Agent, 'source' | 'cwd'>): string {
    for (let number = 1; ; number++) {
      const name = number === 1 ? wanted : `${wanted}-${number}`;
      const holder = this.#roster().get(name);
      if (!this.#held.has(name) && (!holder || givesWay(holder, newcomer))) return this.hold(name);
    }
  }
}

function givesWay(holder: Agent, { source, cwd }: Pick<Agent, 'source' | 'cwd'>): boolean {
  if (holder.process === 'running' || holder.intent?.to === 'start') return false;
  // One that crashed elsewhere may yet be started again, and must not pass for recovered.
  return (holder.process === 'released' || holder.source === source) && isSameCheckout(holder.cwd, cwd);
}
