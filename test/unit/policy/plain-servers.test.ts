import { describe, expect, it } from 'vitest';
import { Timeline } from '../../support/timeline/timeline.ts';

describe('a plain program whose log carries on across restarts', () => {
  it.each([
    ['idle', (program) => program.stall()],
    ['loop', (program) => program.loop()],
    ['error_loop', (program) => program.errorLoop()],
    ['critical_error', (program) => program.stall().say('FATAL ERROR: JavaScript heap out of memory')],
    ['exited', (program) => Object.assign(program, { process: 'exited' })],
  ])('is restarted once for %s, and seen to recover', async (condition, fail) => {
    const time = new Timeline({ autoRestart: true });
    const importer = time.addProgram('Importer').work();
    await time.until('2m');
    fail(importer);
    await time.until('1h');
    expect(importer.launches).toHaveLength(1);
    expect([...time.incidents.values()]).toMatchObject([{ condition, severity: 'warning', resolution: 'recovered' }]);
  });

  it('gets reminders again in its new run, though the server cannot tell the runs apart', async () => {
    const time = new Timeline({ autoRestart: true });
    const importer = time.addProgram('Importer').work();
    for (const hour of [1, 2, 3]) {
      await time.until(`${hour}h`);
      importer.stall();
    }
    await time.until('4h');
    expect([importer.received.length, importer.launches.length]).toEqual([6, 3]);
  });

  it('raises nothing if it is started by hand, finishes and exits within its grace', async () => {
    const time = new Timeline();
    const importer = time.addProgram('Importer').work();
    await time.until('1m');
    importer.onStart = () => importer.finish();
    time.command('Importer', { type: 'restart' });
    await time.until('2m');
    importer.process = 'exited';
    expect((await time.until('1h')).steps).toEqual(['restart Importer']);
  });

  it('is watched again if it works on after a stop', async () => {
    const time = new Timeline();
    const importer = time.addProgram('Importer').work();
    await time.until('1m');
    time.command('Importer', { type: 'stop' });
    await time.until('1m1s');
    importer.process = 'running';
    await time.until('10m');
    importer.stall();
    expect((await time.until('16m')).steps).toEqual(['stop Importer', 'remind Importer']);
  });
});

describe('a server', () => {
  it('with no message route has a person told at once, and why', async () => {
    const time = new Timeline({ alertRepeat: [] });
    time.addProgram('Importer').stall().hasMessageRoute = false;
    expect((await time.until('5m5s')).steps).toEqual(['trigger idle']);
    expect(time.alerts[0].news).toContain('no route for messages');
  });

  it('that lists an agent but never serves its log has a person told, and nothing done', async () => {
    const time = new Timeline({ autoRestart: true, alertRepeat: [] });
    const importer = time.addProgram('Importer').work();
    time.add('Alice').work();
    await time.until('1m');
    importer.logIsReadable = false;
    expect((await time.until('1h')).story).toEqual(['11m trigger unreachable']);
    expect(time.alerts[0].incident.agents).toEqual(['Importer']);
    importer.logIsReadable = true;
    expect((await time.until('2h')).steps).toEqual(['trigger unreachable', 'resolve unreachable']);
  });
});

describe('thresholds of a few seconds, with the rest at their defaults', () => {
  it.each([
    [{ idleThreshold: '2s' }, ['2s remind Importer']],
    [
      { idleThreshold: '2s', escalationThreshold: '5s' },
      ['2s remind Importer', '5s remind Importer', '5s trigger idle'],
    ],
    [{ idleThreshold: '2s', responseTimeout: '3s' }, ['2s remind Importer', '5s restart Importer', '5s trigger idle']],
  ])('%j', async (thresholds, story) => {
    const time = new Timeline({ pollInterval: '1s', autoRestart: true, ...thresholds });
    time.addProgram('Importer').stall();
    time.addProgram('Healthy').work();
    expect((await time.until('1m')).story).toEqual(story);
  });
});
