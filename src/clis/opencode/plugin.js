// opencode's side. `openLine` is put above this when it is installed.
const isHeadless = process.argv.includes('run');
/** A terminal shows one session at a time, where a server runs many. */
const isTerminal = /\btui\b/.test(process.argv[1]);

export const ProgressTracker = async ({ client, directory }) => {
  const line = openLine();
  const sessions = new Map();
  /** The open dialogs, by request. */
  const dialogs = new Map();
  let current;

  /** A subagent's session reports as a part of the one that it works for. */
  async function meet(id) {
    const { parentID, time } = (await client.session.get({ path: { id } })).data;
    const top = parentID ? (await sessionOf(parentID)).from.session_id : id;
    const from = { session_id: top, agent_id: parentID && id, cwd: directory };
    return { id, from, resumed: time.created < performance.timeOrigin, parts: new Map() };
  }

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, meet(id));
    return sessions.get(id);
  }

  /** Without the last prompt's agent, a message would take a session out of plan mode. */
  function say({ id, settings, stopped }, text) {
    if (!stopped)
      return client.session.promptAsync({ path: { id }, body: { ...settings, parts: [{ type: 'text', text }] } });
  }

  function tell(session, name, fields) {
    line.tell({ ...session.from, hook_event_name: name, is_interrupt: session.stopped, ...fields }, (text) =>
      say(session, text),
    );
  }

  /** The plugin's client has no methods for these routes. */
  function answer({ id, questions }, { kind, reason, answers }) {
    const post = (url, body) => client._client.post({ url, body, headers: { 'Content-Type': 'application/json' } });
    if (!questions)
      return post(`/permission/${id}/reply`, { reply: kind === 'allow' ? 'once' : 'reject', message: reason });
    if (!answers && !reason) return post(`/question/${id}/reject`);
    return post(`/question/${id}/reply`, { answers: answers ?? questions.map(() => [`No answer. ${reason}`]) });
  }

  function ask(session, name, request) {
    const call = [...session.parts.values()].find(({ callID }) => callID && callID === request.tool?.callID);
    const payload = { ...session.from, hook_event_name: name, ...request, input: call?.state.input };
    const end = line.ask(payload, (decision) => answer(request, decision));
    dialogs.set(request.id, { session, name, request, end });
  }

  /** The tracker takes any result to mean that the dialogs have ended, but a parallel call may still be at one. */
  function askAgain(session) {
    for (const dialog of [...dialogs.values()].filter((each) => each.session === session)) {
      dialog.end();
      ask(session, dialog.name, dialog.request);
    }
  }

  function takePrompt(session, { agent, model }, parts) {
    Object.assign(session, { settings: { agent, model, variant: model?.variant }, stopped: false });
    if (!session.from.agent_id) {
      line.wake();
      const start = { resumed: session.resumed, cleared: isTerminal && current !== undefined, headless: isHeadless };
      if (session !== current) tell(session, 'SessionStart', start);
      session.resumed = true;
      current = session;
    }
    tell(session, 'chat.message', { parts: parts.filter(({ type }) => type === 'text') });
  }

  function takePart(session, part) {
    const before = session.parts.get(part.id)?.state?.status;
    const { status, time } = part.state ?? {};
    if (time?.compacted || (part.type !== 'tool' && part.type !== 'text')) return;
    session.parts.set(part.id, part);
    if (status === before || status === 'pending') return;
    if (status === 'running') session.stopped = false;
    session.stopped ||= /^The user (?:rejected|dismissed)(?!.*feedback:)/.test(part.state.error);
    tell(session, status === 'running' ? 'tool.started' : 'tool.finished', { part });
    if (status !== 'running') askAgain(session);
  }

  function takeMessage(session, info) {
    if (!info.time.completed || session.lastReply === info.id) return;
    const parts = [...session.parts.values()].filter(({ messageID }) => messageID === info.id);
    session.lastReply = info.id;
    session.parts.clear();
    const brief = parts.map(({ type, text, synthetic, state }) => ({
      type,
      text,
      synthetic,
      state: { error: state?.error },
    }));
    if (info.finish !== 'tool-calls' || info.error || brief.some(({ state }) => state.error)) {
      tell(session, 'message.completed', { info, parts: brief });
    }
  }

  function takeReply(session, { requestID }) {
    dialogs.get(requestID)?.end();
    dialogs.delete(requestID);
    if (!session.from.agent_id) tell(session, 'DialogClosed');
    askAgain(session);
  }

  function takeIdle(session) {
    for (const [requestID, dialog] of dialogs) {
      if (dialog.session === session && dialogs.delete(requestID)) dialog.end();
    }
    if (session.from.agent_id) sessions.delete(session.id);
    else if (!isHeadless && !session.stopped) line.rest(session.from, (text) => say(session, text));
  }

  const takers = {
    'message.part.updated': (session, { part }) => takePart(session, part),
    'message.updated': (session, { info }) => info.role === 'assistant' && takeMessage(session, info),
    'permission.asked': (session, request) => ask(session, 'permission.asked', request),
    'question.asked': (session, request) => ask(session, 'question.asked', request),
    'permission.replied': takeReply,
    'question.replied': takeReply,
    'question.rejected': takeReply,
    'session.error': (session, { error }) => Object.assign(session, { stopped: error?.name === 'MessageAbortedError' }),
    'session.idle': takeIdle,
  };

  // An error in a hook would fail the agent's turn.
  const within = (id, work) =>
    void sessionOf(id)
      .then(work)
      .catch(() => {});
  return {
    async event({ event: { type, properties } }) {
      // A session is met at its first prompt.
      if (takers[type] && sessions.has(properties.sessionID)) {
        within(properties.sessionID, (session) => takers[type](session, properties));
      }
    },
    async 'chat.message'({ sessionID }, { message, parts }) {
      within(sessionID, (session) => takePrompt(session, message, parts));
    },
    async dispose() {
      if (current) tell(current, 'SessionEnd');
      await line.close();
    },
  };
};
