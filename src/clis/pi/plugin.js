// Pi's side. `openLine` is put above this when it is installed.
export default function progressTracker(pi) {
  const line = openLine();
  let start = {};
  let from;
  let calls = [];
  let stopReason;

  function say(context, text) {
    if (stopReason !== 'aborted' && !context.signal?.aborted) pi.sendUserMessage(text, { deliverAs: 'steer' });
  }

  /** A session has no file, and so no host knows it, until its first prompt. */
  function tell(context, name, fields) {
    if (!from) {
      from = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
      line.tell({ ...from, hook_event_name: 'SessionStart', ...start });
    }
    line.tell({ ...from, hook_event_name: name, ...fields }, (text) => say(context, text));
  }

  pi.on('session_start', ({ reason }, context) => {
    const resumed = context.sessionManager.getEntries().some(({ type }) => type === 'message');
    start = { resumed, cleared: reason !== 'startup' && reason !== 'reload', headless: !context.hasUI };
  });
  pi.on('agent_start', () => {
    stopReason = undefined;
    line.wake();
  });
  pi.on('message_end', ({ message }, context) => {
    if (!['user', 'assistant', 'toolResult'].includes(message.role)) return;
    // Images and a tool's own details would only make the event too large to send.
    const blocks = Array.isArray(message.content) ? message.content : [{ type: 'text', text: message.content }];
    const content = blocks.filter(({ type }) => type === 'text' || type === 'toolCall');
    const brief = { ...message, content, details: undefined };
    if (message.role === 'toolResult') {
      return tell(context, 'tool_result', { message: brief, calls, is_interrupt: context.signal?.aborted });
    }
    if (message.role === 'assistant') [calls, stopReason] = [content, message.stopReason];
    tell(context, 'message_end', { message: brief });
  });
  // A dialog that a person has opened at rest blocks no work.
  pi.on('ui_prompt_start', (event, context) => void (context.isIdle() || tell(context, 'ui_prompt_start', event)));
  pi.on('ui_prompt_end', (_, context) => void (context.isIdle() || tell(context, 'DialogClosed')));
  pi.on('session_compact', ({ reason }, context) => tell(context, 'session_compact', { reason }));
  pi.on('agent_settled', ({ aborted }, context) => {
    // Escape between two tries of a request leaves no message.
    if (aborted && stopReason !== 'aborted') tell(context, 'aborted');
    if (aborted) stopReason = 'aborted';
    else if (from && context.hasUI) line.rest(from, (text) => say(context, text));
  });
  pi.on('session_shutdown', ({ reason }, context) => {
    // It says `quit` of a signal too.
    if (from && reason !== 'reload') tell(context, 'SessionEnd', { reason: reason === 'quit' ? 'other' : 'clear' });
    return line.close();
  });
}
