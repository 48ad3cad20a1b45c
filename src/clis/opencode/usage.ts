import { type Fields, fieldsOf, itemsOf, numberOf, stringOf, textOf } from '../../reading/events/json.ts';
import { countOf, type ModelRequest, type UsageFormat } from '../../reading/usage/format.ts';

function requestOf({ info, parentID }: Fields): ModelRequest[] {
  const { id, role, time, modelID, cost, tokens: given } = fieldsOf(info);
  const [at, counts] = [numberOf(fieldsOf(time).created), fieldsOf(given)];
  if (role !== 'assistant' || !stringOf(id) || at === undefined) return [];
  const tokens = {
    inputTokens: countOf(counts.input),
    outputTokens: countOf(counts.output) + countOf(counts.reasoning),
    cacheReadTokens: countOf(fieldsOf(counts.cache).read),
    cacheWriteTokens: countOf(fieldsOf(counts.cache).write),
  };
  const used = Object.values(tokens).reduce((sum, count) => sum + count);
  // A reply is first written with no tokens. A cost of 0 is a subscription's, or a model's that it cannot price.
  if (used === 0) return [];
  const context = parentID ? undefined : { used };
  return [{ id: String(id), at, model: textOf(modelID), tokens, costUsd: numberOf(cost) || undefined, context }];
}

export const usage: UsageFormat = {
  clue: /"modelID"/,
  read: (line) => [line, ...itemsOf(line.messages)].flatMap(requestOf),
};
