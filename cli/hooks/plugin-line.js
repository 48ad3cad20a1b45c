import { spawn } from 'node:child_process';

/** How long a CLI that is quitting waits for its last events to go. */
const CLOSE_MS = 2000;
const MAX_QUEUED = 200;

/** The way to the tracker, through the hook script. Events go in order, and the agent never waits for them. */
// biome-ignore lint/correctness/noUnusedVariables: a CLI's plugin.js is put below this when it is installed.
function openLine() {
  let queue = Promise.resolve();
  let queued = 0;
  let endRest;

  function run(payload, ...wait) {
    const child = spawn('sh', [...HOOK.args, ...wait], { stdio: ['pipe', 'pipe', 'ignore'], detached: true });
    const reply = new Promise((resolve) => {
      let text = '';
      child.stdout.setEncoding('utf8').on('data', (piece) => {
        text += piece;
      });
      child.on('error', () => resolve('')).on('close', () => resolve(text));
    });
    child.stdin.on('error', () => {}).end(JSON.stringify(payload));
    return { child, reply };
  }

  function inTurn(work) {
    queued++;
    queue = queue
      .then(work)
      .catch(() => {})
      .then(() => queued--);
  }

  /** Holds a request open until it is answered, or the result is called. */
  function hold(payload, waitsFor, take) {
    let held;
    let isOver = false;
    inTurn(() => {
      if (isOver) return;
      held = run(payload, waitsFor, 'plugin');
      held.reply.then((text) => isOver || take(text)).catch(() => {});
    });
    return () => {
      isOver = true;
      inTurn(() => {
        if (held?.child.exitCode !== null || held.child.signalCode) return;
        process.kill(-held.child.pid);
        return held.reply;
      });
    };
  }

  const line = {
    /** `say` is given any message that the reply carries. */
    tell(payload, say) {
      if (queued >= MAX_QUEUED) return;
      inTurn(async () => {
        const text = JSON.parse(await run(payload).reply).hookSpecificOutput?.additionalContext;
        if (text) await say(text);
      });
    },
    /** Reports a dialog, which stays usable at the terminal. Call the result once it has closed. */
    ask: (payload, decide) =>
      hold(payload, HOOK.allowAnswers ? 'answer' : 'dialog', (text) => {
        const decision = JSON.parse(text).hookSpecificOutput?.decision;
        return decision && decide(decision);
      }),
    /** Waits for a reminder until `wake`. */
    rest(from, say) {
      line.wake();
      const take = (text) => text.startsWith('reminder: ') && say(text.slice('reminder: '.length));
      endRest = hold({ ...from, hook_event_name: 'AtRest' }, 'reminder', take);
    },
    wake() {
      endRest?.();
      endRest = undefined;
    },
    close() {
      line.wake();
      return Promise.race([queue, new Promise((resolve) => setTimeout(resolve, CLOSE_MS).unref())]);
    },
  };
  return line;
}
