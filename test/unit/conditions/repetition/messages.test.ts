import { describe, expect, it } from 'vitest';
import { detectInMessages, detectInTaskStates, detectInText } from '../../../../src/conditions/repetition/index.ts';
import { HOUR } from '../../../../src/domain/duration.ts';
import { contextAt, times } from './support.ts';

const sent = (text, to = 'Lead') => ({ from: 'Ann', to, text, at: 0 });
const heard = (text) => ({ from: 'Lead', to: 'Ann', text, at: 0 });
const detect = (messages, now = 0) => detectInMessages('Ann', messages, contextAt(now));
const { thresholds } = contextAt(0);

describe('relay messages', () => {
  const reports = times(3, (i) => sent(`13:3${i}:26 UTC: two agents are idle`));

  it('are a loop when the same one is sent again, whatever its time', () => {
    expect(detect(reports)).toMatchObject({
      condition: 'loop',
      count: 3,
      reason: 'Sent Lead the same message 3 times',
    });
  });

  it('are a loop when two agents keep thanking each other', () => {
    expect(detect(times(3, () => [heard('Thanks!'), sent('You are welcome')]))).toMatchObject({ count: 3 });
  });

  it('stop being a loop once the agent moves on', () => {
    expect(detect([...reports, sent('Assigned the tax work to Bo')])).toBeUndefined();
    expect(detect(reports, HOUR)).toBeUndefined();
  });

  it.each([
    ['go to different agents', ['Bo', 'Cy', 'Di'].map((to) => sent('Please rebase', to))],
    ['answer different requests', times(4, (i) => [heard(`Review change ${i}`), sent('Done')])],
    ['report a moving number', times(4, (i) => sent(`${times(40, (n) => 'w'.repeat(n + 1)).join(' ')} ${i} left`))],
    ['come from someone else', times(4, () => heard('Are you there?'))],
  ])('are no loop when they %s', (_, messages) => {
    expect(detect(messages)).toBeUndefined();
  });
});

describe('a task state', () => {
  it('regresses when it oscillates', () => {
    expect(detectInTaskStates(['build', 'test', 'build', 'test', 'build'], thresholds)?.condition).toBe('regression');
  });

  it.each([
    [Array(9).fill('build')],
    [['a', 'test', 'b', 'test', 'c', 'test']],
    [['a', 'b', 'a', 'b', 'a', 'c']],
    [[]],
  ])('does not in %j', (states) => {
    expect(detectInTaskStates(states, thresholds)).toBeUndefined();
  });
});

describe('a reply still being written', () => {
  it('is a loop when two sentences take turns', () => {
    expect(detectInText('Let me check again. Wait, that is wrong.\n\n'.repeat(7), thresholds)).toMatchObject({
      count: 7,
    });
  });

  it('is not when it lists one verdict for many things', () => {
    expect(
      detectInText(times(9, (i) => `Checked file ${i}. No change is needed.`).join('\n'), thresholds),
    ).toBeUndefined();
  });
});
