import { describe, expect, it } from 'vitest';
import { readHook } from '../../../src/reading/hooks.ts';
import { createTranscriptReader } from '../../../src/reading/transcripts.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const UNFINISHED = 'Next I will update the remaining callers.';

/** One CLI process that sends its hooks, as the real ones were seen to. */
function cliOn(timeline, { id = 'first-aaaaaa', cli = 'claude', cwd = '/home/dev/shop', agent = undefined } = {}) {
  const fire = (hook_event_name, fields) => {
    const hook = readHook(cli, { hook_event_name, session_id: id, cwd, ...fields });
    return timeline.push({ agent, sessionId: hook.sessionId, cli, cwd: hook.cwd, events: hook.events, canReply: true });
  };
  return {
    fire,
    start(source, next = id) {
      id = next;
      fire('SessionStart', { source });
      return this;
    },
    end(reason) {
      fire('SessionEnd', { reason });
      return this;
    },
    stall(prompt = 'Round the cart totals') {
      fire('UserPromptSubmit', { prompt });
      fire('Stop', { last_assistant_message: UNFINISHED });
      return this;
    },
  };
}

const conditions = ({ state }) =>
  Object.fromEntries(state.fleet.agents.map(({ name, assessment }) => [name, assessment.analysis.condition]));

describe('an agent known only by its hooks', () => {
  it.each([
    [undefined, 'clear', 'shop-aaaaaa'],
    [undefined, 'resume', 'shop-aaaaaa'],
    ['Api', 'clear', 'Api'],
  ])('named %s stays one agent through /%s, and rests until its next prompt', async (agent, command, name) => {
    const timeline = new Timeline();
    const cli = cliOn(timeline, { agent }).start('startup').stall();
    await timeline.until('1m');
    cli.end(command).start(command, 'second-bbbbbb').end(command).start(command, 'third-cccccc');
    await timeline.until('3h');
    expect(conditions(timeline)).toEqual({ [name]: 'done' });
    expect(timeline.story).toEqual([]);

    cli.stall('Write the docs for orders');
    await timeline.until('3h11m');
    expect(conditions(timeline)).toEqual({ [name]: 'idle' });
    expect(timeline.steps).toContain('trigger idle');
    expect(timeline.detail(name).task).toBe('Write the docs for orders');
  });

  it('is found again after it has changed folder, and is not mistaken for its neighbours', () => {
    const timeline = new Timeline();
    cliOn(timeline, { id: 'other-111111' }).start('startup').stall();
    const cli = cliOn(timeline).start('startup').stall();
    cli.fire('SessionEnd', { reason: 'clear', cwd: '/home/dev/shop/src' });
    cliOn(timeline, { id: 'far-222222', cwd: '/home/dev/blog' }).start('clear');
    cliOn(timeline, { id: 'new-333333' }).start('startup');
    cli.start('clear', 'second-bbbbbb');
    expect(conditions(timeline)).toEqual({
      'shop-111111': 'idle',
      'shop-aaaaaa': 'done',
      'blog-222222': 'done',
      'shop-333333': 'idle',
    });
  });

  it('leaves its old session to another process that resumes it', () => {
    const timeline = new Timeline();
    cliOn(timeline).start('startup').end('clear').start('clear', 'second-bbbbbb');
    cliOn(timeline).start('resume').stall();
    expect(conditions(timeline)).toEqual({ 'shop-aaaaaa': 'done', 'shop-first-aaaaaa': 'idle' });
  });

  it.each([
    [[], ['shop-aaaaaa']],
    [['other-111111'], ['shop-111111', 'shop-aaaaaa', 'shop-bbbbbb']],
  ])('follows Codex, which ends no session, only if it is alone in its folder: %j', (others, names) => {
    const timeline = new Timeline();
    for (const id of others) cliOn(timeline, { cli: 'codex', id }).start('startup');
    cliOn(timeline, { cli: 'codex' }).start('startup').stall().start('clear', 'second-bbbbbb').stall();
    expect(Object.keys(conditions(timeline))).toEqual(names);
  });
});

describe("a relay's own agent", () => {
  it('keeps its hooks after /clear, though the relay goes on listing the first session', async () => {
    const timeline = new Timeline();
    timeline.add('Ann').stall();
    await timeline.until('1m');
    const cli = cliOn(timeline, { id: 'session-Ann' }).stall().end('clear').start('clear', 'second-bbbbbb');
    await timeline.until('1h');
    expect(timeline.story).toEqual([]);
    cli.stall();
    expect(conditions(timeline)).toEqual({ Ann: 'idle' });
  });

  it('is never given the session of another that was cleared with it', async () => {
    const timeline = new Timeline();
    for (const name of ['Ann', 'Bob']) timeline.add(name).stall();
    await timeline.until('1m');
    const [, bob] = ['Ann', 'Bob'].map((name) => cliOn(timeline, { id: `session-${name}` }).end('clear'));
    bob.start('clear', 'second-bbbbbb');
    expect(Object.keys(conditions(timeline))).toEqual(['Ann', 'Bob', 'shop-bbbbbb']);
  });

  it('rests when only its transcript shows the /clear', async () => {
    const timeline = new Timeline();
    const ann = timeline.add('Ann').stall();
    await timeline.until('1m');
    const line = { type: 'user', sessionId: 'second', message: { content: '<command-name>/clear</command-name>' } };
    ann.extra = { events: createTranscriptReader('claude').read(JSON.stringify(line)) };
    await timeline.until('1h');
    expect([conditions(timeline), timeline.story]).toEqual([{ Ann: 'done' }, []]);
  });

  it("takes a new task when Codex's transcript is replaced by another", async () => {
    const timeline = new Timeline();
    const ann = timeline.add('Ann').stall();
    const begin = (sessionId, text) => [
      { kind: 'session_start', sessionId },
      { kind: 'prompt', text },
    ];
    ann.extra = { events: begin('first', ann.task) };
    await timeline.until('1m');
    ann.extra = { events: begin('second', 'Write the docs for orders') };
    await timeline.until('2m');
    expect(timeline.detail('Ann').task).toBe('Write the docs for orders');
  });
});
