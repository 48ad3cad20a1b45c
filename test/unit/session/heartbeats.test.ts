import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { readHeartbeat } from '../../../src/reading/heartbeat.ts';
import { watch } from './watch.ts';

describe('heartbeats', () => {
  it('goes silent at the stale limit plus a fifth, and comes back with a beat', () => {
    const agent = watch();
    agent.beat(0, { currentTask: 'Import orders' });
    expect(agent.view(6 * MINUTE - 1)).toMatchObject({ findings: [], busy: true, aliveAt: 0, recheckAt: 6 * MINUTE });
    expect(agent.finding(6 * MINUTE)).toMatchObject({ condition: 'silent', reason: 'No heartbeat for 6m' });
    agent.beat(7 * MINUTE);
    expect(agent.view(7 * MINUTE)).toMatchObject({ findings: [], aliveAt: 7 * MINUTE, task: 'Import orders' });
  });

  it('does not count time in which the tracker could not see', () => {
    const agent = watch();
    agent.beat(0);
    const pauses = [{ from: MINUTE, to: 31 * MINUTE }];
    expect(agent.condition(35 * MINUTE, { pauses })).toBeUndefined();
    expect(agent.condition(36 * MINUTE, { pauses })).toBe('silent');
  });

  it("takes the project's own limit", () => {
    const agent = watch();
    agent.beat(0, { staleMs: 50_000 });
    expect(agent.condition(MINUTE)).toBe('silent');
  });

  it.each([
    ['paused', 'paused'],
    ['completed', 'done'],
  ])('never lets %s go stale', (status, condition) => {
    const agent = watch();
    agent.beat(0, { status });
    expect(agent.view(30 * DAY).findings.map((finding) => finding.condition)).toEqual([condition]);
  });

  it('starts afresh with a new session, and ignores a late beat from the old one', () => {
    const agent = watch();
    expect(agent.beat(0, { currentTask: 'Old task' }).fresh).toBe(false);
    expect(agent.beat(MINUTE, { sessionId: 'b' }).fresh).toBe(true);
    const before = agent.view(5 * MINUTE);
    expect(agent.beat(5 * MINUTE, { status: 'completed' }).fresh).toBe(false);
    expect(agent.view(5 * MINUTE)).toEqual(before);
    expect(before.task).toBeUndefined();
    expect(agent.condition(7 * MINUTE)).toBe('silent');
  });

  it('waits out an announced operation, and names it once it is overdue', () => {
    const agent = watch();
    agent.beat(0, { operation: { name: 'full build', durationMs: HOUR } });
    expect(agent.condition(HOUR)).toBeUndefined();
    expect(agent.finding(HOUR + MINUTE)).toMatchObject({ condition: 'silent', subject: 'full build' });
  });

  it('gives a restarted agent a full period, whatever the old lock file says', () => {
    const agent = watch();
    agent.beat(0);
    agent.restart(20 * MINUTE);
    agent.beat(21 * MINUTE, { receivedAt: 0 });
    expect(agent.condition(25 * MINUTE)).toBeUndefined();
    expect(agent.condition(26 * MINUTE)).toBe('silent');
  });

  it('leaves alone an agent that is seen to progress, and takes no beat for its progress', () => {
    const agent = watch();
    agent.beat(0);
    const view = agent.view(HOUR, { hasOutput: true, lastProgressAt: HOUR - MINUTE });
    expect(view).toMatchObject({ findings: [], aliveAt: undefined, busy: undefined });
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
