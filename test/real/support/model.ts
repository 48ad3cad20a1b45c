// A scripted model on loopback, speaking just enough of Anthropic's and OpenAI's streaming formats for the real CLIs.
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../../support/loopback.ts';

/** What the CLI sent the model. */
export interface Conversation {
  /** Every piece of text from the user's side, the CLI's own notes and hooks' context included. */
  heard: string[];
  /** The tool calls so far, as JSON. */
  calls: string[];
  /** What they gave back, as JSON. */
  results: string[];
}

type Tool = { name: string; input: object };

/** The model's answer. The command really runs. `tool` calls any other of the CLI's tools, and `alongside` a second at once. */
export type Move =
  | {
      say?: string;
      run?: string;
      needsApproval?: boolean;
      script?: string;
      tool?: Tool;
      alongside?: Tool;
      /** An error in place of an answer. */
      refuse?: { status: number; type: string; message: string };
    }
  | 'hang';

const THINKING_MS = 1000;

type Emit = (type: string, data?: object) => void;

function anthropic(emit: Emit, { say, run, tool, alongside }: Exclude<Move, 'hang'>) {
  const used = run ? { name: 'Bash', input: { command: run } } : tool;
  const usage = { input_tokens: 1000, output_tokens: 20 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: 'stub', content: [], usage };
  let index = 0;
  const block = (content_block: object, delta: object) => {
    emit('content_block_start', { index, content_block });
    emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index: index++ });
  };
  emit('message_start', { message });
  if (say) block({ type: 'text', text: '' }, { type: 'text_delta', text: say });
  for (const { name, input } of [used ?? [], alongside ?? []].flat()) {
    const call = { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} };
    block(call, { type: 'input_json_delta', partial_json: JSON.stringify(input) });
  }
  emit('message_delta', { delta: { stop_reason: used ? 'tool_use' : 'end_turn' }, usage });
  emit('message_stop');
}

function openai(emit: Emit, { say, run, needsApproval, script, tool }: Exclude<Move, 'hang'>) {
  const id = randomUUID();
  emit('response.created', { response: { id } });
  if (say) {
    const content = [{ type: 'output_text', text: say }];
    emit('response.output_item.done', { item: { type: 'message', id: `msg_${id}`, role: 'assistant', content } });
  }
  if (run || script) {
    const approval = needsApproval && { sandbox_permissions: 'require_escalated', justification: 'It writes a file.' };
    // Codex reaches its tools through one tool that runs JavaScript.
    const input = script ?? `text(await tools.exec_command(${JSON.stringify({ cmd: run, ...approval })}));`;
    const item = { type: 'custom_tool_call', id: `fc_${id}`, call_id: `call_${id}`, name: 'exec', input };
    emit('response.output_item.done', { item });
  }
  if (tool) {
    const call = { name: tool.name, arguments: JSON.stringify(tool.input) };
    emit('response.output_item.done', {
      item: { type: 'function_call', id: `fc_${id}`, call_id: `call_${id}`, ...call },
    });
  }
  const usage = { input_tokens: 1000, output_tokens: 20, total_tokens: 1020 };
  emit('response.completed', { response: { id, usage } });
}

interface Part {
  type?: string;
  role?: string;
  text?: string;
  input?: unknown;
  arguments?: string;
  output?: unknown;
  content?: string | Part[];
}

function flatten({ content, ...part }: Part): Part[] {
  const inner = typeof content === 'string' ? [{ text: content }] : (content ?? []);
  return [part, ...inner.flatMap((each) => flatten({ ...each, role: part.role }))];
}

function conversationOf(items: Part[]): Conversation {
  const parts = items.flatMap(flatten);
  return {
    heard: parts.flatMap((part) => (part.role !== 'assistant' && part.text) || []),
    calls: parts.flatMap((part) => (part.input ? JSON.stringify(part.input) : (part.arguments ?? []))),
    results: items
      .flatMap((item) => (Array.isArray(item.content) ? item.content : [item]))
      .flatMap((part) =>
        /tool_result|call_output/.test(part.type ?? '') ? JSON.stringify(part.output ?? part.content) : [],
      ),
  };
}

function stream(response: ServerResponse, wire: typeof openai, move: Exclude<Move, 'hang'>) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  wire((type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`), move);
  response.end();
}

export async function startModel(script: (conversation: Conversation) => Move) {
  const conversations: Conversation[] = [];
  const server = await startServer(async ({ path, body }, response) => {
    const wire = { '/v1/messages': anthropic, '/v1/responses': openai }[path];
    if (!wire) return new Response('{}', { status: 404 });
    const request = JSON.parse(body);
    const conversation = conversationOf(request.messages ?? request.input);
    // The CLIs also ask for a title, and Claude for a suggestion to show in its empty input box.
    if (conversation.heard.at(-1)?.includes('SUGGESTION MODE')) return stream(response, wire, { say: 'commit this' });
    if (wire === openai ? request.text?.format : !request.tools?.length) {
      return stream(response, wire, { say: '{"title":"Shop work"}' });
    }
    conversations.push(conversation);
    const move = script(conversation);
    if (move === 'hang') return new Promise(() => {});
    await sleep(THINKING_MS);
    if (move.refuse) return Response.json({ type: 'error', error: move.refuse }, { status: move.refuse.status });
    // All but Claude Code spell their shell in lower case, and want to be told what a command is for.
    const bash = move.run && request.tools?.some(({ name }) => name === 'bash');
    const tool = { name: 'bash', input: { command: move.run, description: 'Run a command' } };
    stream(response, wire, bash ? { ...move, run: undefined, tool } : move);
  });
  return { url: server.url, close: () => server.close(), conversations };
}
