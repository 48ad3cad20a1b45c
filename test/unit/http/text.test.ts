import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { agentPath, localPath } from '../../../src/domain/paths.ts';
import { metricsText } from '../../../src/http/api/metrics.ts';

const SITE = 'https://tracker.example';

describe('where signing in leads', () => {
  it('keeps a path of this site', () => {
    expect(localPath('/incidents?relay=main')).toBe('/incidents?relay=main');
  });

  it('is never another site', () => {
    const pieces = fc.constantFrom('/', '\\', '.', '..', '\t', '\n', '@', ':', '%2e', 'https:', 'other.example');
    fc.assert(
      fc.property(fc.array(pieces), (path) => new URL(localPath(path.join('')), SITE).origin === SITE),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe("an agent's link", () => {
  it.each(['Web', '../x', '..', '.', 'a/b?c#d', '100%', '%2e%2e', '前端 🙂'])('still names %s in a browser', (name) => {
    const url = new URL(agentPath('main', name), SITE);
    const [, last = ''] = /^\/relays\/main\/agents\/([^/]+)$/.exec(url.pathname) ?? [];
    expect(url.searchParams.get('name') ?? decodeURIComponent(last)).toBe(name);
  });
});

describe('metrics', () => {
  it("keep an agent's name inside its label", () => {
    const agent = { name: 'a"} 1\nfake\\', status: 'stuck', condition: 'loop', since: 1000, stopped: false };
    const relay = { id: 'main', reachable: true, agents: [agent], incidents: [], channelFaults: [], outbox: 0 };
    const lines = metricsText({ relays: [relay as never], warnings: [] }, 61_000).split('\n');
    expect(lines).toContain(
      String.raw`progress_tracker_agent_condition_seconds{relay="main",agent="a\"} 1\nfake\\",status="stuck",condition="loop"} 60`,
    );
    expect(lines).toContain('progress_tracker_agents{relay="main",status="stuck"} 1');
    expect(lines).toContain('progress_tracker_database_up 1');
    expect(lines.join()).not.toContain('undefined');
  });

  it('say what is down, and give no zeros for what is not known', () => {
    const relay = { id: 'main', reachable: false, agents: [], incidents: [], channelFaults: [], outbox: 0 };
    const text = metricsText({ relays: [relay as never], warnings: ['The database is down'] }, 0);
    expect(text.match(/^\w.*/gm)).toEqual([
      'progress_tracker_database_up 0',
      'progress_tracker_relay_up{relay="main"} 0',
    ]);
  });
});
