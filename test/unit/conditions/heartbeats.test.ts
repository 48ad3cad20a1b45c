import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { readHeartbeat } from '../../../src/reading/heartbeat.ts';
import { session } from '../../support/events.ts';

describe('heartbeats', () => {
  it('goes silent at the stale limit plus a fifth, and comes back with a beat', () => {
    const agent = session();
    agent.beat(0, { currentTask: 'Import orders' });
    expect(agent.at(6 * MINUTE - 1)).toMatchObject({
      condition: 'working',
      busy: true,
      lastProgressAt: 0,
      recheckAt: 6 * MINUTE,
    });
    expect(agent.at(6 * MINUTE)).toMatchObject({ condition: 'silent', reason: 'No heartbeat for 6m' });
    agent.beat(7 * MINUTE);
    expect(agent.at(7 * MINUTE)).toMatchObject({ condition: 'working', lastProgressAt: 7 * MINUTE });
    expect(agent.situation().task).toBe('Import orders');
  });

  it('does not count time in which the tracker could not see', () => {
    const agent = session();
    agent.beat(0);
    const pauses = [{ from: MINUTE, to: 31 * MINUTE }];
    expect(agent.condition(35 * MINUTE, { pauses })).toBe('working');
    expect(agent.condition(36 * MINUTE, { pauses })).toBe('silent');
  });

  it("takes the project's own limit", () => {
    const agent = session();
    agent.beat(0, { staleMs: 50_000 });
    expect(agent.condition(MINUTE)).toBe('silent');
  });

  it.each([
    ['paused', 'paused'],
    ['completed', 'done'],
  ])('never lets %s go stale', (status, condition) => {
    const agent = session();
    agent.beat(0, { status });
    expect(agent.condition(30 * DAY)).toBe(condition);
  });

  it('starts afresh with a new session, and ignores a late beat from the old one', () => {
    const agent = session();
    agent.beat(0, { currentTask: 'Old task' });
    agent.beat(MINUTE, { sessionId: 'b' });
    const before = agent.at(5 * MINUTE);
    agent.beat(5 * MINUTE, { status: 'completed' });
    expect(agent.at(5 * MINUTE)).toEqual(before);
    expect(agent.condition(7 * MINUTE)).toBe('silent');
  });

  it('waits out an announced operation, and names it once it is overdue', () => {
    const agent = session();
    agent.beat(0, { operation: { name: 'full build', durationMs: HOUR } });
    expect(agent.condition(HOUR)).toBe('working');
    expect(agent.at(HOUR + MINUTE)).toMatchObject({ condition: 'silent', subject: 'full build' });
  });

  it('gives a restarted agent a full period, whatever the old lock file says', () => {
    const agent = session();
    agent.beat(0);
    agent.see(0, { runId: 'first' });
    agent.see(20 * MINUTE, { runId: 'second' });
    agent.beat(21 * MINUTE, { receivedAt: 0 });
    expect(agent.condition(25 * MINUTE)).toBe('working');
    expect(agent.condition(26 * MINUTE)).toBe('silent');
  });

  it('leaves alone an agent that is seen to progress, and takes no beat for its progress', () => {
    const agent = session();
    agent.beat(0);
    agent.see(1, { newLogLines: ['read the orders'] });
    agent.see(HOUR - MINUTE, { newLogLines: ['wrote the invoices'] });
    expect(agent.condition(HOUR)).toBe('working');
    expect(agent.beat(HOUR)).toMatchObject({ lastProgressAt: HOUR - MINUTE, busy: false });
  });
});

describe('readHeartbeat', () => {
  it('reads a lock file with fields of its own, whatever its clock says', () => {
    const lock = { sessionId: 's1', timestamp: '1999-01-01T00:00:00Z', status: 'paused', currentTask: null, pid: 7 };
    expect(readHeartbeat({ ...lock, agent: ' Api ' }, 42)).toEqual({
      agent: 'Api',
      heartbeat: { receivedAt: 42, sessionId: 's1', status: 'paused' },
    });
  });

  it("measures a deadline from the agent's own timestamp", () => {
    const body = { timestamp: '2001-01-01T10:00:00Z', operation: { name: 'build', deadline: '2001-01-01T10:40:00Z' } };
    expect(readHeartbeat(body, 5).heartbeat.operation).toEqual({ name: 'build', durationMs: 40 * MINUTE });
    expect(readHeartbeat({ operation: { durationSeconds: 1e12 } }, 5).heartbeat.operation.durationMs).toBe(DAY);
  });

  it.each([
    [[], 'body: expected a JSON object'],
    [{ status: 'busy' }, 'status: expected "active", "paused" or "completed"'],
    [{ operation: { name: 'build' } }, 'operation: expected "durationSeconds" or "deadline"'],
    [{ operation: { deadline: 'soon' } }, 'operation.deadline: expected an ISO 8601 time'],
  ])('says what is wrong with %j', (body, error) => {
    expect(readHeartbeat(body, 0)).toEqual({ error });
  });
});
