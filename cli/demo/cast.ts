import { join } from 'node:path';
import type { SpawnRecipe } from '../../src/config/schema.ts';
import { NODE_FLAGS } from '../package.ts';

export type Role = 'healthy' | 'forgetful' | 'unresponsive' | 'looping' | 'cautious';

export interface Player {
  name: string;
  role: Role;
  task: string;
}

export const PLOTS: Record<Role, string> = {
  healthy: 'work steadily, and are left alone',
  forgetful: 'stops halfway, and carries on when reminded',
  unresponsive: 'stops halfway and never answers, so a person is alerted',
  looping: 'repeats one command, ignores reminders, and is restarted with a handoff',
  cautious: 'waits at a permission dialog, which you can answer from the dashboard',
};

/** Half are healthy, since the tracker restarts nobody while most of a relay is failing. */
export const CAST: Player[] = [
  { name: 'Api', role: 'healthy', task: 'Tidy the pricing helpers' },
  { name: 'Billing', role: 'healthy', task: 'Split the invoice module' },
  { name: 'Mobile', role: 'healthy', task: 'Share the address validation' },
  { name: 'Tests', role: 'healthy', task: 'Cover the refund rules' },
  { name: 'Frontend', role: 'forgetful', task: 'Round the cart totals' },
  { name: 'Search', role: 'unresponsive', task: 'Speed up the catalog search' },
  { name: 'Database', role: 'looping', task: 'Add an index to the orders table' },
  { name: 'Release', role: 'cautious', task: 'Prepare the next release' },
];

/** The ladder in seconds, where the defaults are minutes. */
export const SHORT_THRESHOLDS = {
  pollInterval: '1s',
  idleThreshold: '8s',
  escalationThreshold: '16s',
  responseTimeout: '16s',
  recoveryWindow: '5s',
  restartGrace: '20s',
};

/**
 * How the broker starts a scripted agent. Only the looping one has its task typed by the broker, which
 * afterwards presses Enter by itself, which would answer a dialog.
 */
export function recipeOf({ role, task }: Omit<Player, 'name'>): SpawnRecipe {
  const args = [...NODE_FLAGS, join(import.meta.dirname, 'agent', 'main.ts'), role];
  return { cli: process.execPath, args, task: role === 'looping' ? task : undefined };
}

/** The `agents` of a relay's configuration. Only a looping agent may be restarted without being asked. */
export function agentSettings(players: Player[]): Record<string, object> {
  return Object.fromEntries(
    players.map((player) => [
      player.name,
      { task: player.task, spawn: recipeOf(player), autoRestart: player.role === 'looping' },
    ]),
  );
}
