import { describe, expect, it } from 'vitest';
import { CONFIDENT } from '../../../src/domain/analysis.ts';
import { MINUTE, SECOND } from '../../../src/domain/duration.ts';
import { claude, prompt, START, watch } from '../../support/watch.ts';

const TASK = prompt('Fix the parser and add tests');
const OVER = '✻ Cooked for 10s';
const STOPPED = [TASK, "● The lexer is fixed. Next I'll add the tests.", OVER];
const FINISHED = [TASK, '● The parser is fixed and all tests pass.', OVER];
const call = (command, output) => [`● Bash(${command})`, `  ⎿  ${output}`];
const spinning = (seconds, tokens = 120) => ({
  spinner: `${seconds % 2 ? '✻ Baking' : '✶ Musing'}… (${seconds}s · ↓ ${tokens} tokens)`,
});

describe('an agent at its prompt', () => {
  it('is idle at once, and due a reminder at the threshold', () => {
    const agent = watch();
    expect(agent.see(claude(STOPPED))).toMatchObject({
      condition: 'idle',
      recommendation: 'none',
      since: START,
      recheckAt: START + 5 * MINUTE,
    });
    expect(agent.see({}, 5 * MINUTE)).toMatchObject({ recommendation: 'remind', since: START, recheckAt: undefined });
  });

  it('is not charged for an outage', () => {
    const agent = watch();
    agent.see(claude(STOPPED));
    agent.pauses.push({ from: START + MINUTE, to: START + 61 * MINUTE });
    expect(agent.see({}, 62 * MINUTE)).toMatchObject({ recommendation: 'none', recheckAt: START + 65 * MINUTE });
  });

  it('follows our message from the input box to its answer, and counts none of it as progress', () => {
    const agent = watch();
    agent.see(claude(STOPPED));
    const text = agent.remind('abcde');
    expect(agent.see(claude(STOPPED, { draft: text }), MINUTE)).toMatchObject({
      condition: 'idle',
      hazard: 'own_draft',
    });
    expect(agent.see(claude([...STOPPED, prompt(text)], spinning(1))).receipts).toEqual({ abcde: 'delivered' });
    const answered = agent.see(
      claude([...STOPPED, prompt(text), '● I am still on it and will carry on shortly.', OVER]),
      MINUTE,
    );
    expect(answered).toMatchObject({
      condition: 'idle',
      since: START,
      lastProgressAt: undefined,
      receipts: { abcde: 'answered' },
    });
    expect(agent.situation().task).toBe('Fix the parser and add tests');
  });

  it("takes our message joined to a person's words for their draft", () => {
    const agent = watch();
    expect(agent.see(claude(STOPPED, { draft: `half a thought ${agent.remind('abcde')}` })).hazard).toBe('draft');
  });

  it.each([
    ['DONE: the parser is fixed', 'done'],
    ['BLOCKED: I have no access to the database', 'asking'],
    ["I'm waiting for the CI run to finish.", 'paused'],
    ['ok', 'idle'],
  ])('reads the answer "%s" as %s', (answer, condition) => {
    const agent = watch();
    agent.see(claude(STOPPED));
    expect(agent.see(claude([...STOPPED, prompt(agent.remind('abcde')), `● ${answer}`, OVER])).condition).toBe(
      condition,
    );
  });

  it('makes progress when it acts on a reminder', () => {
    const agent = watch();
    agent.see(claude(STOPPED));
    const resumed = claude([...STOPPED, prompt(agent.remind('abcde')), call('npm test', '3 passed')], spinning(4));
    expect(agent.see(resumed, MINUTE)).toMatchObject({ condition: 'working', lastProgressAt: START + MINUTE });
  });

  it('counts minimal replies to our messages', () => {
    const agent = watch();
    const conversation = [...STOPPED];
    agent.see(claude(conversation));
    const conditions = ['aaaaa', 'bbbbb', 'ccccc'].map((ref) => {
      conversation.push(prompt(agent.remind(ref)), '● .', OVER);
      return agent.see(claude(conversation), MINUTE).condition;
    });
    expect(conditions).toEqual(['idle', 'idle', 'minimal_replies']);
  });
});

describe('a finished agent', () => {
  it('stays done through our message, and until new work arrives', () => {
    const agent = watch();
    agent.see(claude(FINISHED));
    const asked = [...FINISHED, prompt(agent.remind('abcde')), '● Noted.', OVER];
    expect(agent.see(claude(asked), 60 * MINUTE)).toMatchObject({ condition: 'done', work: 'finished', since: START });
    const next = agent.see(claude([...asked, prompt('Now document the grammar')], spinning(1)), MINUTE);
    expect(next).toMatchObject({ condition: 'working', work: 'unfinished' });
    expect(agent.situation().task).toBe('Now document the grammar');
  });

  it('is done when the start of its summary has scrolled off', () => {
    const summary = [
      '● Summary:',
      ...Array.from({ length: 30 }, (_, i) => `  - Changed part ${i}`),
      '',
      '  All tests pass.',
    ];
    expect(watch().see(claude([TASK, summary, OVER])).condition).toBe('done');
  });

  it('needs nothing when it exits', () => {
    const agent = watch();
    agent.see(claude(FINISHED));
    expect(agent.see({ process: 'exited' })).toMatchObject({
      condition: 'exited',
      work: 'finished',
      recommendation: 'none',
      hazard: 'gone',
    });
  });
});

describe('a busy agent', () => {
  it('is hung when only the spinner moves', () => {
    const agent = watch();
    agent.see(claude([TASK], spinning(1)));
    expect(agent.see(claude([TASK], spinning(298)), 299 * SECOND)).toMatchObject({
      condition: 'working',
      recheckAt: START + 5 * MINUTE,
    });
    expect(agent.see(claude([TASK], spinning(301)), SECOND)).toMatchObject({ condition: 'hung', since: START });
  });

  it('is not judged on time in which it was not read', () => {
    const agent = watch();
    agent.see(claude([TASK], spinning(1)));
    expect(agent.see({ unread: true }, 20 * MINUTE)).toMatchObject({ condition: 'working', hazard: 'unreadable' });
  });

  it('is in doubt, not hung, while tokens rise behind a screen that hides its steps', () => {
    const agent = watch();
    const hidden = [TASK, ['● Checking the job', '  ⎿  $ ./status']];
    agent.see(claude(hidden, spinning(1)));
    expect(agent.see(claude(hidden, spinning(2, 900)), 6 * MINUTE)).toMatchObject({
      condition: 'working',
      confidence: 40,
    });
    expect(agent.see(claude(hidden, spinning(3, 990)), 25 * MINUTE)).toMatchObject({
      condition: 'loop',
      confidence: 50,
    });
  });

  it('counts each step once as the screen scrolls', () => {
    const agent = watch();
    const calls = Array.from({ length: 30 }, (_, i) => call(`cat file${i}.ts`, `contents of file ${i}`));
    for (let count = 1; count <= 30; count++)
      agent.see(claude([TASK, ...calls.slice(0, count)], spinning(count)), SECOND);
    expect(agent.record.main.steps.total).toBe(30);
  });

  it('goes on counting a loop that fills the screen, but only while the tokens move', () => {
    const full = Array(12).fill(['● Let me try once more.', '', '  Ran 1 shell command']);
    const verdict = (tokensEach) => {
      const agent = watch();
      return [1, 2, 3, 4].map((n) => agent.see(claude(full, spinning(n, n * tokensEach)), 30 * SECOND)).at(-1);
    };
    expect(verdict(100).condition).toBe('loop');
    expect(verdict(100).confidence).toBeLessThan(CONFIDENT);
    expect(verdict(0).condition).toBe('working');
  });

  it('has left a limit behind once it works again', () => {
    const limit = [...TASK, "  ⎿  You've hit your session limit · resets 8:50pm (UTC)"];
    const agent = watch();
    expect(agent.see(claude([limit, '✻ Cooked for 0s'])).condition).toBe('rate_limited');
    expect(agent.see(claude([limit, prompt('continue'), '● The parser is fixed.', OVER])).condition).toBe('done');
  });

  it('is working through one retry, and failing after several', () => {
    const retry = (attempt) => claude([TASK], { spinner: `✻ 529 Overloaded · retrying in 4s · attempt ${attempt}/10` });
    const agent = watch();
    expect(agent.see(retry(1)).condition).toBe('working');
    expect(agent.see(retry(4))).toMatchObject({ condition: 'api_errors', recommendation: 'none' });
  });

  it.each(['Context: 5%', 'weekly 95% used'])("does not read %j in a user's status line as low context", (footer) => {
    expect(watch().see(claude([TASK], { ...spinning(1), footer: ` ${footer}` })).condition).toBe('working');
  });

  it('warns of a sudden jump in context, but not of steady use', () => {
    const left = (percent) => claude([TASK], { ...spinning(1), footer: `   ${percent}% until auto-compact` });
    const [jumping, steady] = [watch(), watch()];
    jumping.see(left(70));
    steady.see(left(30));
    expect(jumping.see(left(25)).condition).toBe('context_low');
    expect(steady.see(left(25)).condition).toBe('working');
  });

  it.each([
    [1, 'context_full'],
    [8, 'working'],
  ])('with %i steps between compactions is %s', (steps, condition) => {
    const agent = watch();
    const conversation = [TASK];
    for (let round = 0; round < 3; round++) {
      conversation.push('✻ Conversation compacted');
      for (let step = 0; step < steps; step++) {
        conversation.push(call(`cat part${round}${step}.ts`, `export const part${round}${step}`));
        agent.see(claude(conversation, spinning(1)), SECOND);
      }
    }
    expect(agent.see().condition).toBe(condition);
  });
});

describe('a restarted agent', () => {
  it('keeps its task, and is not judged on the conversation that it resumes', () => {
    const agent = watch();
    const failing = [TASK, ...Array(4).fill(call('npm run migrate', 'Error: connection refused'))];
    expect(agent.see({ runId: 'a', ...claude(failing, spinning(1)) }).condition).toBe('error_loop');
    agent.see({ runId: 'b', screen: { cols: 80, lines: [''] } }, MINUTE);
    const resumed = agent.see({ runId: 'b', ...claude([...failing, prompt(agent.remind('abcde'))], spinning(1)) });
    expect(resumed).toMatchObject({ condition: 'working', lastProgressAt: undefined });
    expect(agent.situation().task).toBe('Fix the parser and add tests');
  });
});
