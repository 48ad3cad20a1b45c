import { cliWith } from '../../clis/index.ts';
import { parseJson } from '../../domain/json.ts';
import { type Fields, isFields } from '../events/json.ts';
import type { ModelRequest } from './format.ts';

/** The requests that these lines of one file tell of. `memo` is updated in place, for the lines that follow. */
export function requestsIn(cli: string, lines: readonly string[], memo: Fields = {}): ModelRequest[] {
  const format = cliWith('usage', cli)?.usage;
  return lines.flatMap((text) => {
    const line = format?.clue.test(text) && parseJson(text);
    return format && isFields(line) ? format.read(line, memo) : [];
  });
}
