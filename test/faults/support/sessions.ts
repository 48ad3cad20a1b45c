import { setTimeout as sleep } from 'node:timers/promises';
import type { Serve } from './serve.ts';
import type { Storm } from './storm.ts';
import { TASK } from './team.ts';

const PLOTS = ['looping', 'escaped', 'cutoff', 'healthy'] as const;
const STEP_MS = 400;
const WORDS = 'cart order tax coupon invoice basket refund parcel stock price badge review vendor'.split(' ');

export interface Session {
  name: string;
  plot: (typeof PLOTS)[number];
  /** What came back in the replies to its hooks. */
  heard: string[];
  over: boolean;
}

/** Claude Code sessions known only by their hooks, one after another. A hook sent while the tracker is down is lost. */
export function startSessions(storm: Storm, serve: Serve, wasAlerted: (name: string) => boolean) {
  const sessions: Session[] = [];
  let stopped = false;
  let calls = 0;

  async function hook(session: Session, event: string, fields: object = {}) {
    await sleep(STEP_MS);
    const payload = { hook_event_name: event, session_id: session.name, cwd: '/shop', ...fields };
    const path = `/api/relays/hooks/hooks/claude?agent=${session.name}`;
    const reply = await serve
      .api(path, 'POST', payload)
      .then((response) => response.json())
      .catch(() => undefined);
    const message = reply?.hookSpecificOutput?.additionalContext ?? reply?.reason;
    if (message) session.heard.push(message);
    if (!reply) storm.count('hooks', 'lost');
    return reply !== undefined;
  }

  async function repeat(isDone: () => boolean | Promise<boolean>) {
    while (!stopped && !(await isDone()));
  }
  /** For the hooks that the plot turns on. */
  const surely = (session: Session, event: string, fields?: object) => repeat(() => hook(session, event, fields));

  function run(session: Session, command: string, output: string) {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${calls++}`, tool_response: output };
    return hook(session, 'PostToolBatch', { tool_calls: [call] });
  }

  async function work(session: Session, steps: number) {
    let left = steps;
    await repeat(async () => {
      const topic = `${WORDS[calls % WORDS.length]}_${WORDS[Math.floor(calls / WORDS.length) % WORDS.length]}`;
      return (await run(session, `cat src/${topic}.js`, `export function ${topic}() {}`)) && --left <= 0;
    });
  }

  async function play(session: Session) {
    const { name, plot, heard } = session;
    await surely(session, 'UserPromptSubmit', { prompt: TASK });
    await work(session, 3);
    if (plot === 'looping') {
      await repeat(async () => {
        await run(session, 'grep -rn legacyTotal src', 'src/cart.js:12: // legacyTotal is gone');
        return heard.length > 0 || wasAlerted(name);
      });
      await work(session, 6);
    }
    if (plot === 'cutoff') {
      await repeat(() => sleep(STEP_MS, wasAlerted(name)));
      const forget = () => serve.api(`/api/relays/hooks/agents/${name}`, 'DELETE');
      await repeat(() =>
        sleep(STEP_MS)
          .then(forget)
          .then(
            ({ ok, status }) => ok || status === 404,
            () => false,
          ),
      );
    } else if (plot === 'escaped') {
      await surely(session, 'Interrupt');
    } else {
      await surely(session, 'Stop', { last_assistant_message: 'DONE: the totals are rounded.' });
    }
    session.over = true;
  }

  const playing = (async () => {
    while (!stopped && (storm.raging || sessions.length < PLOTS.length)) {
      const plot = PLOTS[sessions.length % PLOTS.length];
      sessions.push({ name: `hooks-${plot}-${sessions.length}`, plot, heard: [], over: false });
      await play(sessions.at(-1));
    }
  })();

  return {
    sessions,
    config: { id: 'hooks', type: 'push', agents: { 'hooks-cutoff-*': { hungThreshold: '4s' } } },
    async stop() {
      stopped = true;
      await playing;
    },
  };
}
