import type { Problem } from './error.ts';
import type { Config, RelayConfig } from './schema.ts';
import { HEADER_NAME } from './url.ts';

const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
const NOT_A_HEADER_VALUE = 'expected plain ASCII on one line, since it is sent in an HTTP header';

/** What the schema cannot see in one relay. Paths start at the relay. */
export function relayProblems(relay: RelayConfig): Problem[] {
  const problems: Problem[] = [];
  if (relay.type === 'agent-relay' && !relay.url) {
    problems.push({ path: ['url'], message: 'missing; a relay of type "agent-relay" needs its broker\'s URL' });
  }
  if (relay.type === 'push' && relay.url) {
    problems.push({ path: ['url'], message: 'a relay of type "push" is never polled; remove the URL or the type' });
  }
  if (relay.url && /^[^/]*\/\/[^/]*@|[?#]/.test(relay.url)) {
    const message = 'expected a URL without a password, query or fragment; put credentials in apiKey or headers';
    problems.push({ path: ['url'], message });
  }
  for (const key of ['apiKey', 'pushToken'] as const) {
    if (!HEADER_VALUE.test(relay[key] ?? '')) problems.push({ path: [key], message: NOT_A_HEADER_VALUE });
  }
  for (const [name, value] of Object.entries(relay.headers)) {
    if (!HEADER_NAME.test(name)) problems.push({ path: ['headers', name], message: 'expected an HTTP header name' });
    else if (!HEADER_VALUE.test(value)) problems.push({ path: ['headers', name], message: NOT_A_HEADER_VALUE });
  }
  return problems;
}

/** Settings that are each valid but do not fit together. */
export function configProblems(config: Config): Problem[] {
  const firstUse = new Map<string, number>();
  return config.relayServers.flatMap((relay, index) => {
    const problems = relayProblems(relay);
    const earlier = firstUse.get(relay.id);
    if (earlier === undefined) firstUse.set(relay.id, index);
    else problems.push({ path: ['id'], message: `relayServers[${earlier}] has this id too; each relay needs its own` });
    return problems.map(({ path, message }) => ({ path: ['relayServers', index, ...path], message }));
  });
}
