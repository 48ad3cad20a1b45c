import { existsSync, readFileSync } from 'node:fs';
import { ConfigError, parseConfigOffline } from '../src/config/parse.ts';
import type { Config } from '../src/config/schema.ts';

export const DEFAULT_PATHS = ['progress-tracker.json', '.relay/progress-tracker.json'];

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

export interface ConfigSource {
  /** The file's path, or `TRACKER_CONFIG`. */
  name: string;
  text: string;
}

/** Windows editors and PowerShell's `>` save UTF-16, and older editors Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** The named file, or else the first of the default files that exists. */
export function readConfigFile(path = DEFAULT_PATHS.find((name) => existsSync(name))): ConfigSource | undefined {
  if (path === undefined) return undefined;
  try {
    return { name: path, text: decodeText(readFileSync(path)) };
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new ConfigError(`Cannot read the configuration ${path}: ${READ_FAULTS[code] ?? message}`);
  }
}

/** `--config`, else the `TRACKER_CONFIG` variable, else a default file. */
export function findConfig(path?: string): ConfigSource | undefined {
  const text = process.env.TRACKER_CONFIG;
  return path === undefined && text ? { name: 'TRACKER_CONFIG', text } : readConfigFile(path);
}

/** Runs `parse` on the source's text, and names the source in any `ConfigError`. */
export function parseSource<Value>(source: ConfigSource, parse: (text: string) => Value): Value {
  try {
    return parse(source.text);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(`${source.name} is not a valid configuration:\n${error.message.replace(/^/gm, '  ')}`);
  }
}

/** The configuration for a replay, which needs none of its secrets. With no configuration anywhere, the defaults. */
export function loadConfigFile(path?: string): Config {
  const source = findConfig(path) ?? { name: 'The default', text: '{}' };
  return parseSource(source, (text) => parseConfigOffline(text, process.env));
}
