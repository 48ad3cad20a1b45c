import { describe, expect, it } from 'vitest';
import { pendingFor } from '../../../src/domain/dialog.ts';
import { alertText } from '../../../src/notify/plain-text.ts';
import { acknowledgeIncident } from '../../../src/policy/incidents/incidents.ts';
import { RelayError } from '../../../src/relays/client.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

describe('a restart', () => {
  async function crashed() {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const alice = time.add('Alice').work();
    alice.extra.place = { cwd: '/srv/app', branch: 'cart' };
    await time.until('59s');
    alice.process = 'exited';
    return time;
  }

  it('is one short message, which advises no restart', async () => {
    const time = await (await crashed()).until('30m');
    expect(time.alerts.map(({ event }) => event)).toEqual(['trigger', 'resolve']);
    const text = alertText(time.alerts[0], undefined);
    expect(time.alerts[0]).toMatchObject({ title: 'Alice was restarted after it exited', nextSteps: [] });
    expect(text).toContain('restart 1 of 3');
    expect(text.split('\n').length).toBeLessThan(16);
  });

  it('that cannot be carried out holds the alert back for a minute at most', async () => {
    const time = await crashed();
    time.intercept = () => {
      throw new RelayError('network', 'no answer');
    };
    await time.until('2m1s');
    expect(time.alerts[0]).toMatchObject({ event: 'trigger', title: expect.stringContaining('exited') });
    expect(time.alerts[0].title).not.toContain('restarted');
  });
});

describe('a dialog', () => {
  async function asked(settings = {}) {
    const time = new Timeline({ alertRepeat: [], ...settings });
    const alice = time.add('Alice').work();
    await time.until('1m');
    const ask = (id, answerable = true) => {
      alice.askPermission().extra.pending = pendingFor(id, { kind: 'permission', text: 'rm -rf build' }, answerable);
    };
    ask('p1');
    await time.until('5m');
    const told = () =>
      time.alerts.map(({ event, quiet, pending }) => [quiet ? 'quiet' : event, pending?.id].join(' ').trim());
    return { time, alice, ask, told };
  }

  it('that is answered at the terminal is withdrawn without calling anybody, even under a silence', async () => {
    const { time, alice, told } = await asked();
    time.silences.push({ id: 's', createdBy: 'ann', createdAt: 0, expiresAt: Infinity });
    Object.assign(alice.work(), { dialog: undefined, extra: { pending: null } });
    await time.until('20m');
    expect(told()).toEqual(['trigger p1', 'quiet', 'resolve']);
  });

  it('that replaces one just like it, with no work between, is alerted once, though the first was acknowledged', async () => {
    const { time, ask, told } = await asked();
    time.change((tx) => acknowledgeIncident(tx, tx.fleet.incidents[0], 'ann'));
    ask('p2');
    await time.until('1h');
    expect(told()).toEqual(['trigger p1', 'acknowledge p1', 'quiet', 'update p2']);
    expect(time.alerts.at(-1).incident.state).toBe('escalated');
  });

  it('that can no longer be answered stays in view, and loses its buttons', async () => {
    const { time, ask, told } = await asked();
    ask('p1', false);
    await time.until('1h');
    expect(told()).toEqual(['trigger p1', 'quiet p1']);
    expect(time.alerts[1]).toMatchObject({ pending: { answerable: false }, nextSteps: ['Answer it at its terminal.'] });
  });
});

describe('the notice that an agent has finished', () => {
  async function finishing(settings, prepare = (_time, _alice) => {}) {
    const time = new Timeline(settings);
    const alice = time.add('Alice').work();
    time.add('Bob').finish();
    time.add('Carol').work();
    await time.until('2m');
    prepare(time, alice);
    alice.finish();
    return { time: await time.until('1h'), alice };
  }
  const on = { notices: { finished: true } };

  it('comes once for each finish, with its last words, and not for one found finished', async () => {
    const { time, alice } = await finishing(on);
    expect(time.alerts).toMatchObject([{ notice: true, title: 'Alice has finished' }]);
    expect(alertText(time.alerts[0], undefined)).toContain(time.detail('Alice').situation.lastMessage);
    expect(time.incidents.size).toBe(0);
    alice.prompt('Now round the taxes too');
    alice.work();
    await time.until('65m');
    alice.finish();
    expect((await time.until('2h')).alerts).toHaveLength(2);
  });

  it('is not sent unless asked for, or while silenced', async () => {
    expect((await finishing({})).time.alerts).toEqual([]);
    const silence = (time) => time.silences.push({ id: 's', createdBy: 'ann', createdAt: 0, expiresAt: Infinity });
    expect((await finishing(on, silence)).time.alerts).toEqual([]);
  });
});
