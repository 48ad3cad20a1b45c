import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The npm package that holds the broker for this machine. */
export const BROKER_PACKAGE = `@agent-relay/broker-${process.platform}-${process.arch}`;

/** The broker's binary as installed for the file or folder `from`, if there is one. */
export function findBrokerBinary(from: string = import.meta.url): string | undefined {
  const folders = createRequire(from).resolve.paths(BROKER_PACKAGE) ?? [];
  return folders.map((folder) => join(folder, BROKER_PACKAGE, 'bin', 'agent-relay-broker')).find(existsSync);
}
