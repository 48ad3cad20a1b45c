import { type Fields, fieldsOf, numberOf, textOf, timeOf } from '../../reading/events/json.ts';
import { countOf, type ModelRequest, type UsageFormat } from '../../reading/usage/format.ts';

function requestOf(line: Fields, memo: Fields): ModelRequest[] {
  const message = fieldsOf(line.message);
  // A compaction's line has its own usage, and names no model.
  const [at, counts] = [timeOf(line.timestamp), fieldsOf(message.usage ?? line.usage)];
  memo.model = message.model ?? memo.model;
  const used = countOf(counts.totalTokens);
  if (at === undefined || used === 0) return [];
  const tokens = {
    inputTokens: countOf(counts.input),
    outputTokens: countOf(counts.output),
    cacheReadTokens: countOf(counts.cacheRead),
    cacheWriteTokens: countOf(counts.cacheWrite),
  };
  const costUsd = numberOf(fieldsOf(counts.cost).total) || undefined;
  const context = message.role === 'assistant' ? { used } : undefined;
  // A line's id is too short to stand alone. A fork copies both.
  return [{ id: `${textOf(line.id)} ${at}`, at, model: textOf(memo.model), tokens, costUsd, context }];
}

export const usage: UsageFormat = { files: 'sessions/*/*.jsonl', clue: /"totalTokens"/, read: requestOf };
