// Frozen: it describes agents' memories as format 1 stored them, so it imports nothing from the code of today.

interface Thread {
  calls: unknown[];
  said?: string;
  lastEventAt: number;
}

interface OutputV1 {
  source?: 'cli' | 'screen' | 'log';
  signs: { busy: boolean; dialog?: object; failure?: { selfRecovering: boolean; attempt?: number } };
  hidden?: object;
  compactions: number[];
  stepsSinceCompaction: number;
  [field: string]: unknown;
}

interface SessionV1 {
  main: Thread;
  subagents: (Thread & { window: unknown })[];
  turn?: { state: string; since: number; fromHook: boolean };
  heard: { hooks?: boolean; transcript?: boolean };
  dialog?: { question: boolean; text: string; at: number; subagent?: string };
  apiError?: { text: string; code?: string; resetAt?: number; at: number; count: number };
  requests?: { count: number };
  context: { used?: number; window?: number; compactions: number[]; stepsSinceCompaction: number };
  ledger: object;
  [field: string]: unknown;
}

interface MemoryV1 {
  task?: string;
  work?: string;
  stance?: { condition: string; words: string; confidence: number; since: number };
  turn: { ours?: { ref?: string }; promptAt?: number; acted?: boolean; question?: string; replyLines?: number };
  context?: { left: number; drop: number };
  verdict?: { condition: string; since: number };
  readAt: number;
  activeAt: number;
  output: OutputV1;
  session: SessionV1;
  [field: string]: unknown;
}

const FAILURES = ['auth', 'quota', 'rate_limited', 'context_full', 'api_errors'];
const TURN_STATES: Record<string, string> = { cleared: 'fresh', waiting: 'over' };

function pick(from: Record<string, unknown>, names: string): Record<string, unknown> {
  return Object.fromEntries(names.split(' ').map((name) => [name, from[name]]));
}

/** Takes a page of the `memories` document from version 1 to 2. */
export function upgradeMemories(page: unknown): unknown {
  return (page as [string, MemoryV1][]).map(([name, memory]) => [name, recordOf(memory)]);
}

function recordOf(memory: MemoryV1): unknown {
  const { output, session, task, context, readAt } = memory;
  const { heard, turn } = session;
  const source = output.source && (output.source === 'cli' ? 'screen' : 'output');
  const ending = endingOf(memory);
  // Format 1 counted a person's `/compact` on a screen, and went on counting after the work had ended.
  const compactions = ending ? [] : session.context.compactions;
  return {
    ...pick(
      memory,
      'runId cli process personAttached atShell workspace receipts readAt lastProgressAt lastStepAt verdict',
    ),
    session: { id: session.sessionId, ...pick(session, 'places ended'), retired: session.retiredSessions },
    heartbeat: session.heartbeat,
    task: { text: task, given: memory.givenTask, followUps: [], cut: isCut(task) || undefined },
    turn: turnOf(memory),
    ending,
    // Nothing says whose Escape it was, and a person's word comes first.
    hold: turn?.state === 'interrupted' && !memory.turn.ours ? { by: 'escape', at: turn.since } : undefined,
    ...obstaclesOf(memory, source),
    api: { requests: session.requests?.count ?? 0, failedTurns: session.apiError?.count ?? 0 },
    main: { ...session.main, steps: memory.steps },
    subagents: session.subagents.map(({ window, ...subagent }) => ({ ...subagent, steps: window })),
    background: turn?.state === 'waiting' ? [{ id: 'listed', kind: 'unknown', since: turn.since }] : [],
    context: {
      ...pick(session.context, 'used window stepsSinceCompaction'),
      compactions,
      meter: context && { ...context, shown: true },
    },
    signs: { ...output.signs, hiddenCall: output.hidden, callsInView: output.callsInView },
    draftSince: output.draftSince,
    log: pick(output, 'errors stale repeated fatal'),
    taskStates: { names: memory.taskStates, movedAt: memory.taskMovedAt },
    // Waits had no deadline in format 1, so theirs counts from the upgrade.
    activeAt: memory.verdict?.condition === 'paused' ? readAt : Math.max(memory.activeAt, session.main.lastEventAt),
    quietFrom: memory.stirredAt,
    seen: output.seen,
    notes: pick(memory, 'lastActivity lastWords logLines screen messages filesChanged trail continuityNote'),
    sources: { ...session.ledger, heard: { hook: heard.hooks, transcript: heard.transcript }, output: source },
    // The next fold works this out.
    coverage: { steps: false, dialogs: false, screen: source === 'screen', silence: 0 },
    cursor: {
      ...pick(output, 'framedBy digest window tail tokens hidden folded'),
      hasScreen: memory.screen !== undefined,
    },
  };
}

/** Format 1 kept 8,000 characters of a task, and 3,000 of a prompt. */
function isCut(task = ''): boolean {
  return (task.length >= 7999 && task.endsWith('…')) || /^\[… cut [a-z]+ …\]$/m.test(task);
}

function turnOf({ turn, session, work, readAt }: MemoryV1): unknown {
  const { ours, promptAt, acted, question, replyLines } = turn;
  const { state = work === 'none' ? 'fresh' : 'unknown', since = readAt, fromHook } = session.turn ?? {};
  const person = promptAt === undefined ? undefined : { by: 'person', at: promptAt };
  return {
    state: TURN_STATES[state] ?? state,
    since,
    source: session.turn && (fromHook ? 'hook' : 'transcript'),
    prompt: ours ? { by: 'tracker', ref: ours.ref, at: readAt, replyLines } : person,
    acted,
    question,
  };
}

function endingOf({ stance, session: { turn } }: MemoryV1): unknown {
  if (turn?.state === 'cleared') return { closing: 'cleared', words: '', since: turn.since };
  return (
    stance && {
      closing: stance.confidence < 70 ? 'unclear' : stance.condition,
      words: stance.words,
      since: stance.since,
    }
  );
}

function obstaclesOf({ output, session, verdict, readAt }: MemoryV1, source: string | undefined): object {
  const { signs, resetAt, failureSince = readAt } = output;
  const { dialog, apiError, turn } = session;
  const shown = { source, confidence: source === 'screen' ? 95 : 75, resetAt };
  const reported = { source: session.heard.hooks ? 'hook' : 'transcript', confidence: 90 };
  const retrying = signs.failure?.selfRecovering && (signs.busy || signs.failure.attempt !== undefined);
  const condition = FAILURES.find((each) => each === verdict?.condition) ?? 'api_errors';
  const selfRecovering = apiError?.code === 'usage_limit_reached';
  const failed = turn?.state === 'failed' && apiError;
  return {
    dialog: signs.dialog
      ? { ...signs.dialog, ...shown, since: verdict?.since ?? readAt }
      : dialog && {
          ...reported,
          kind: dialog.question ? 'question' : 'permission',
          text: dialog.text,
          subagent: dialog.subagent,
          since: dialog.at,
        },
    failure: signs.failure
      ? { ...signs.failure, ...shown, retrying, since: failureSince }
      : failed
        ? { ...reported, condition, text: failed.text, resetAt: failed.resetAt, selfRecovering, since: failed.at }
        : undefined,
  };
}
