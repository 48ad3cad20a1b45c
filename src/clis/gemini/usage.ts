import { type Fields, fieldsOf, itemsOf, stringOf, textOf, timeOf } from '../../reading/events/json.ts';
import { countOf, type ModelRequest, type UsageFormat } from '../../reading/usage/format.ts';

/** The CLI takes every Gemini model to have this window. */
const WINDOW = 1_048_576;

function requestOf(message: Fields, memo: Fields): ModelRequest[] {
  const [id, at, counts] = [stringOf(message.id), timeOf(message.timestamp), fieldsOf(message.tokens)];
  if (message.type !== 'gemini' || !id || at === undefined) return [];
  const input = countOf(counts.input);
  const cacheReadTokens = Math.min(input, countOf(counts.cached));
  // Its input includes the cached tokens. Thoughts are billed as output, and are not in `output`.
  const tokens = {
    inputTokens: input - cacheReadTokens + countOf(counts.tool),
    outputTokens: countOf(counts.output) + countOf(counts.thoughts),
    cacheReadTokens,
  };
  const context = memo.isSubagent ? undefined : { used: countOf(counts.total), window: WINDOW };
  return [{ id, at, model: textOf(message.model), tokens, context }];
}

export const usage: UsageFormat = {
  files: 'tmp/*/chats/**/*.{json,jsonl}',
  clue: /"(?:tokens|projectHash)"/,
  read(line, memo) {
    if (line.kind === 'subagent') memo.isSubagent = true;
    return [line, ...itemsOf(line.messages)].flatMap((message) => requestOf(message, memo));
  },
};
