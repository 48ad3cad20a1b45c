import { expect, it } from 'vitest';
import { parseConfig } from '../../../src/config/parse.ts';
import { MINUTE } from '../../../src/domain/duration.ts';
import { DryRun } from '../../../src/engine/dry-run.ts';
import { call, prompt, recorded, result, turnEnd } from '../../support/events.ts';

const START = Date.UTC(2026, 11, 25);

/** Runs the whole core once a minute. `seenAt` gives what arrives in each. */
function live(minutes, seenAt) {
  const dryRun = new DryRun(parseConfig('{"autoRestart": true}', {}));
  const [conditions, actions] = [[], []];
  for (let minute = 0; minute <= minutes; minute++) {
    const now = START + minute * MINUTE;
    const step = dryRun.step({ name: 'Api', process: 'running', ...seenAt(minute, now) }, now);
    const { condition } = step.assessment.analysis;
    if (conditions.at(-1)?.[1] !== condition) conditions.push([minute, condition]);
    actions.push(...step.actions.map(({ type }) => type));
  }
  return { conditions: conditions.map((change) => change.join(' ')), actions };
}

const beat = (receivedAt, status = 'active') => ({ heartbeats: [{ receivedAt, status, currentTask: 'Import' }] });
const hooks = (...events) => ({ events: events.map((event) => ({ ...event, fromHook: true })) });

it('leaves an agent that only beats alone for hours', () => {
  expect(live(180, (minute, now) => (minute % 5 === 0 ? beat(now) : {}))).toEqual({
    conditions: ['0 working'],
    actions: [],
  });
});

it("follows a heartbeat's status back to work, and then into silence", () => {
  const statuses = { 0: 'active', 1: 'paused', 30: 'active', 31: 'completed', 60: 'active' };
  const { conditions, actions } = live(66, (minute, now) => statuses[minute] && beat(now, statuses[minute]));
  expect(conditions).toEqual(['0 working', '1 paused', '30 working', '31 done', '60 working', '66 silent']);
  expect(actions).toEqual(['remind']);
});

it('never interrupts or restarts on silence from hooks alone', () => {
  const { conditions, actions } = live(120, (minute) => minute === 0 && hooks(prompt(), result('ls')));
  expect(conditions).toEqual(['0 working', '5 hung']);
  expect(actions).toContain('escalate');
  expect(actions.filter((type) => type === 'interrupt' || type === 'restart')).toEqual([]);
});

it('takes up new work after a finished turn, and rests once the session is closed', () => {
  const script = {
    0: hooks(prompt(), result('npm test'), turnEnd('All tests pass.')),
    30: hooks(prompt('Now write the docs'), call('npm run docs')),
    50: hooks({ kind: 'session_end', onPurpose: true }),
  };
  expect(live(120, (minute) => script[minute])).toEqual({
    conditions: ['0 done', '30 working', '50 exited'],
    actions: [],
  });
});

it('finds a loop in events that were all there at first sight', () => {
  const events = recorded('codex-failing-edit.transcript');
  const shift = START - MINUTE - events.at(-1).at;
  const { conditions } = live(0, () => ({ events: events.map((event) => ({ ...event, at: event.at + shift })) }));
  expect(conditions).toEqual(['0 error_loop']);
});
