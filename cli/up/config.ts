import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDocument } from '../../src/config/document.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { type ConfigSource, findConfig, parseSource } from '../config-file.ts';
import { configHome } from '../local/folders.ts';
import { UsageError } from '../usage.ts';
import type { Flags } from './options.ts';

export const LOCAL_RELAY = 'local';
/** Someone who sits at the machine expects `status` to be fresh. */
const POLL_INTERVAL = '10s';

type Entry = Record<string, unknown>;

export function userConfigPath(): string {
  return join(configHome(), 'progress-tracker', 'config.json');
}

/** Never a file in the current folder: one project's settings are not those of every agent on the machine. */
export function findUserConfig(path: string | undefined): ConfigSource | undefined {
  if (path !== undefined || process.env.TRACKER_CONFIG) return findConfig(path);
  return existsSync(userConfigPath()) ? findConfig(userConfigPath()) : undefined;
}

/** The user's settings, with the flags over them and `up`'s defaults under them. References stay unfilled. */
export function composeConfig(source: ConfigSource | undefined, flags: Flags, hasDesktop: boolean): string {
  // Checked alone first, so that a mistake is reported by its line in the user's own file.
  if (source) parseSource(source, (text) => parseConfig(text, process.env));
  const given = readDocument(source?.text ?? '{}').value as Entry & {
    relayServers?: Entry[];
    alerting?: Entry | Entry[];
  };
  const id = flags.relay ?? LOCAL_RELAY;
  const { relayServers = [], alerting = [] } = given;
  const own = relayServers.find((relay) => relay.id === id);
  if (own && (own.url !== undefined || (own.type ?? 'monitoring') !== 'monitoring')) {
    throw new UsageError(`The relay "${id}" is this machine, so take its url and type out of ${source?.name}.`);
  }
  const relay = { id, pollInterval: given.pollInterval ?? POLL_INTERVAL, ...own, ...(flags.act && { mode: 'act' }) };

  const channels = [alerting].flat();
  if (hasDesktop && !channels.some(({ channel }) => channel === 'desktop')) channels.push({ channel: 'desktop' });
  if (flags.webhook !== undefined) channels.push({ webhookUrl: httpUrl('webhook', flags.webhook).href });
  if (flags.ntfy !== undefined) channels.push(ntfyChannel(flags.ntfy));

  const relays = [relay, ...relayServers.filter((each) => each !== own)];
  const text = JSON.stringify({ mode: 'observe', ...given, relayServers: relays, alerting: channels });
  parseSource({ name: 'What the options ask for', text }, () => parseConfig(text, process.env));
  return text;
}

function ntfyChannel(topic: string): Entry {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a reference, which the tracker fills in
  const token = process.env.NTFY_TOKEN ? { ntfyToken: '${NTFY_TOKEN}' } : {};
  if (!topic.includes('/')) return { ntfyTopic: topic, ...token };
  const { origin, pathname } = httpUrl('ntfy', topic);
  const [, base, name] = /^(.*)\/([^/]+)\/?$/.exec(pathname) ?? [];
  if (!name) throw new UsageError('--ntfy expects a topic, or an address that ends in one.');
  return { ntfyUrl: origin + base, ntfyTopic: name, ...token };
}

function httpUrl(flag: string, text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UsageError(`--${flag} expects an address that starts with https:// or http://`);
}
