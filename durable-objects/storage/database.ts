/** Each entry takes the tables from one version to the next. Never edit one that has been released. */
const MIGRATIONS = [
  `CREATE TABLE blobs (name TEXT, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (name, part)) WITHOUT ROWID;
   CREATE TABLE pushes (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE history (seq INTEGER PRIMARY KEY, records TEXT NOT NULL);
   CREATE TABLE deliveries (seq INTEGER PRIMARY KEY, channel TEXT NOT NULL, incident TEXT NOT NULL,
     attempts INTEGER NOT NULL, due_at INTEGER NOT NULL, alert TEXT NOT NULL);
   CREATE TABLE threads (incident TEXT, channel TEXT, ref TEXT, PRIMARY KEY (incident, channel)) WITHOUT ROWID;`,
];

type Row = Record<string, SqlStorageValue>;

/** The object's SQLite, migrated, with a count of the rows written since those are what is billed. */
export class Database {
  rowsWritten = 0;
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.run('CREATE TABLE IF NOT EXISTS schema_version (version INTEGER PRIMARY KEY)');
    const version =
      this.run<{ version: number | null }>('SELECT max(version) AS version FROM schema_version')[0]?.version ?? 0;
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      this.transaction(() => {
        this.run(migration);
        this.run('INSERT INTO schema_version VALUES (?)', index + 1);
      });
    }
  }

  run<Result extends Row = Row>(query: string, ...bindings: SqlStorageValue[]): Result[] {
    const cursor = this.#storage.sql.exec<Result>(query, ...bindings);
    const rows = cursor.toArray();
    this.rowsWritten += cursor.rowsWritten;
    return rows;
  }

  transaction<Value>(work: () => Value): Value {
    return this.#storage.transactionSync(work);
  }
}
