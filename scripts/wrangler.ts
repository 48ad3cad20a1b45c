import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { PACKAGE_ROOT } from '../cli/package.ts';
import { parseJson } from '../src/domain/json.ts';

const PROGRAM = join(PACKAGE_ROOT, 'node_modules/wrangler/bin/wrangler.js');

const rowsSchema = z.tuple([z.object({ results: z.array(z.object({ name: z.string() })) })]);

/** Runs it at the user's terminal, and says whether it succeeded. */
export function wrangler(...args: string[]): boolean {
  return spawnSync(process.execPath, [PROGRAM, ...args], { cwd: PACKAGE_ROOT, stdio: 'inherit' }).status === 0;
}

/** Asks the database itself, since `migrations apply` also succeeds when its question is answered with no. */
export function isMigrated(...where: string[]): boolean {
  const query = ['d1', 'execute', 'DB', ...where, '--json', '--command', 'SELECT name FROM d1_migrations'];
  const { stdout } = spawnSync(process.execPath, [PROGRAM, ...query], { cwd: PACKAGE_ROOT, encoding: 'utf8' });
  const applied = rowsSchema.safeParse(parseJson(stdout)).data?.[0].results.map(({ name }) => name) ?? [];
  return readdirSync(join(PACKAGE_ROOT, 'migrations')).every(
    (name) => !name.endsWith('.sql') || applied.includes(name),
  );
}
