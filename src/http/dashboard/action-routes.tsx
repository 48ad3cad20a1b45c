import { Hono } from 'hono';
import * as z from 'zod';
import { formatDuration } from '../../domain/duration.ts';
import { OperationError } from '../../domain/operation-error.ts';
import { localPath } from '../../domain/paths.ts';
import { answerSchema } from '../../domain/pending.ts';
import { withFullStop } from '../../domain/text.ts';
import { createOperations } from '../../operations/index.ts';
import type { AgentCommand } from '../../operations/monitor.ts';
import type { Operations } from '../../operations/operations.ts';
import { COMMAND_SCHEMAS, parseRequest, silenceRequestSchema } from '../../operations/requests.ts';
import { type AppEnv, actor } from '../auth.ts';
import { capBody } from '../body.ts';
import { RefusalError } from '../errors.ts';
import { commandRefusal } from '../outcome.ts';
import { answersIn } from './answer-form.ts';
import { refuseOtherSites, signedForm } from './guards.ts';
import { ACTION_LABELS } from './labels.ts';
import { ConfirmSilencePage } from './pages/confirm-silence.tsx';
import { MessagePage } from './pages/message.tsx';
import { render } from './render.tsx';

/** Does what a form asks, and says what came of it. */
type Action = (operations: Operations, fields: Record<string, string>, by: string) => Promise<string>;

const targetSchema = z.object({ relay: z.string(), agent: z.string() });
const commandSchema = z.looseObject({ type: z.keyof(z.object(COMMAND_SCHEMAS)), ...targetSchema.shape });
const incidentSchema = z.object({ incident: z.string(), falseAlarm: z.stringbool().default(true) });

const answerFormSchema = answerSchema.extend(targetSchema.shape);

function unused(error: unknown): never {
  if (!(error instanceof OperationError) || error.code !== 'conflict') throw error;
  throw new OperationError('conflict', `Your answer was not used. ${error.message}`);
}

function matchesEverything({ relay, agent = '', condition }: Record<string, string>): boolean {
  return !relay && !condition && /^[\s*]*$/.test(agent);
}

const ACTIONS: Record<string, Action> = {
  async command(operations, fields, by) {
    const { type, relay, agent, ...rest } = parseRequest(commandSchema, fields);
    const { action } = await operations.command(
      relay,
      agent,
      { type, ...parseRequest(COMMAND_SCHEMAS[type], rest) } as AgentCommand,
      by,
    );
    const refusal = commandRefusal(action);
    if (refusal) throw refusal;
    return `${ACTION_LABELS[type]} ${action.outcome === 'queued' ? 'under way' : action.outcome} for ${agent}.`;
  },
  async answer(operations, fields, by) {
    const { relay, agent, ...answer } = parseRequest(answerFormSchema, { ...fields, answers: answersIn(fields) });
    const { action } = await operations.command(relay, agent, { type: 'answer', ...answer }, by).catch(unused);
    const refusal = commandRefusal(action);
    if (refusal) throw refusal;
    return `${action.outcome === 'queued' ? 'On its way to' : 'Sent to'} ${agent}. ${withFullStop(action.text ?? 'Answered')}`;
  },
  async forget(operations, fields, by) {
    const { relay, agent } = parseRequest(targetSchema, fields);
    await operations.command(relay, agent, { type: 'forget' }, by);
    return `${agent} is forgotten.`;
  },
  async acknowledge(operations, fields, by) {
    await operations.acknowledge(parseRequest(incidentSchema, fields).incident, by);
    return 'Acknowledged. Its alerts will not repeat.';
  },
  async close(operations, fields, by) {
    await operations.close(parseRequest(incidentSchema, fields).incident, by);
    return 'The incident is closed.';
  },
  async 'false-alarm'(operations, fields, by) {
    const { incident, falseAlarm } = parseRequest(incidentSchema, fields);
    await operations.markFalseAlarm(incident, falseAlarm, by);
    return falseAlarm ? 'Marked as a false alarm.' : 'No longer marked as a false alarm.';
  },
  async silence(operations, fields, by) {
    const { duration, ...match } = parseRequest(silenceRequestSchema, fields);
    await operations.silence({ ...match, durationMs: duration }, by);
    return `Silenced for ${formatDuration(duration)}.`;
  },
  async unsilence(operations, fields, by) {
    await operations.endSilence(parseRequest(z.object({ silence: z.string() }), fields).silence, by);
    return 'The silence has ended.';
  },
};

export const actionRoutes = new Hono<AppEnv>();

for (const [name, act] of Object.entries(ACTIONS)) {
  actionRoutes.post(`/actions/${name}`, refuseOtherSites, capBody, async (c) => {
    const { session, fields } = await signedForm(c);
    if (session.role !== 'admin') throw new RefusalError(403, 'forbidden', 'You are signed in to read only.');
    const { back, confirmed, ...request } = fields;
    const scripted = c.req.header('Accept') === 'application/json';
    if (name === 'silence' && !confirmed && matchesEverything(request)) {
      const length = formatDuration(parseRequest(silenceRequestSchema, request).duration);
      return scripted ? c.json({ confirm: true }) : render(c, <ConfirmSilencePage length={length} fields={fields} />);
    }
    const text = await act(createOperations(c.env), request, actor('dashboard', session.name));
    if (scripted) return c.json({ ok: true, text });
    return render(c, <MessagePage title="Done" text={text} back={localPath(back)} />);
  });
}
