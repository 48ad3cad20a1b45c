type Query = Record<string, string | number | undefined>;

export function segment(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [`${key}=${segment(String(value))}`] : []));
  return pairs.length > 0 ? `${path}${path.includes('?') ? '&' : '?'}${pairs.join('&')}` : path;
}

export function relayPath(relay: string): string {
  return `/relays/${segment(relay)}`;
}

/** Browsers fold a path's "." and ".." away, so an agent with such a name is named in the query. */
export function agentPath(relay: string, agent: string, rest = ''): string {
  const agents = `${relayPath(relay)}/agents`;
  return /^\.{1,2}$/.test(agent)
    ? withQuery(`${agents}/-${rest}`, { name: agent })
    : `${agents}/${segment(agent)}${rest}`;
}

export function incidentPath(id: string): string {
  return `/incidents/${segment(id)}`;
}

/** `path` if it stays on this site, and otherwise the front page. */
export function localPath(path: string | undefined): string {
  const base = 'http://tracker.invalid';
  const url = path?.startsWith('/') ? URL.parse(path, base) : null;
  return url?.origin === base && !url.pathname.startsWith('//') ? url.pathname + url.search : '/';
}
