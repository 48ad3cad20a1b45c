import { type Fields, fieldsOf, stringOf, textOf, timeOf } from '../../reading/events/json.ts';
import { countOf, type ModelRequest, type UsageFormat } from '../../reading/usage/format.ts';

function requestOf({ id: lineId, type, data, timestamp, agentId }: Fields): ModelRequest[] {
  const isReply = type === 'session.usage_record';
  const counts = fieldsOf(isReply ? fieldsOf(data).usage : fieldsOf(data).compactionTokensUsed);
  const [id, at, input] = [stringOf(lineId), timeOf(timestamp), countOf(counts.inputTokens)];
  if (!id || at === undefined || input === 0) return [];
  const [cacheReadTokens, cacheWriteTokens] = [countOf(counts.cacheReadTokens), countOf(counts.cacheWriteTokens)];
  const outputTokens = countOf(counts.outputTokens);
  // Its input includes the cached tokens.
  const inputTokens = Math.max(0, input - cacheReadTokens - cacheWriteTokens);
  const isMain = isReply && !agentId && counts.interactionType === 'conversation-agent';
  const context = isMain
    ? { used: input + outputTokens, window: countOf(counts.maxPromptTokens) || undefined }
    : undefined;
  const tokens = { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens };
  return [{ id, at, model: textOf(counts.model), tokens, context }];
}

export const usage: UsageFormat = {
  files: 'session-state/*/events.jsonl',
  clue: /"session\.(?:usage_record|compaction_complete)"/,
  read: requestOf,
};
