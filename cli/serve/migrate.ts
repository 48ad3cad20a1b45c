import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../package.ts';

const FOLDER = join(PACKAGE_ROOT, 'migrations');

/** The table in which wrangler records migrations, so that a local database looks like a deployed one. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`;

/** Applies each new migration in one transaction with the record of it. */
export async function migrate(db: D1Database, wanted = (_name: string): boolean => true): Promise<void> {
  await db.prepare(LEDGER).run();
  const applied = (await db.prepare('SELECT name FROM d1_migrations').raw<[string]>()).flat();
  const pending = (await readdir(FOLDER)).filter((name) => name.endsWith('.sql') && !applied.includes(name));
  for (const name of pending.filter(wanted).sort()) {
    const sql = await readFile(join(FOLDER, name), 'utf8');
    await db.prepare(`${sql}\nINSERT INTO d1_migrations (name) VALUES (?)`).bind(name).run();
  }
}
