import { readFileSync, writeFileSync } from 'node:fs';

/** Lifts an installed script's timeout, which a loaded machine can pass with nothing wrong. */
export function makePatient(script: string) {
  writeFileSync(script, readFileSync(script, 'utf8').replace(/^TIMEOUT_SECONDS=.*/m, 'TIMEOUT_SECONDS=600'));
}
