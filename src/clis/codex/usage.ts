import { formatDuration, MINUTE, SECOND } from '../../domain/duration.ts';
import type { Gauge } from '../../domain/usage.ts';
import { type Fields, fieldsOf, numberOf, stringOf, textOf, timeOf } from '../../reading/events/json.ts';
import { countOf, type ModelRequest, type UsageFormat } from '../../reading/usage/format.ts';

/** A fork begins with a copy of its parent's lines, all stamped within moments. No real reply comes so soon. */
const COPY_GAP_MS = SECOND / 2;

function limitsOf({ primary, secondary }: Fields): Gauge[] {
  return [primary, secondary].map(fieldsOf).flatMap((limit) => {
    const [usedPercent, minutes] = [numberOf(limit.used_percent), countOf(limit.window_minutes)];
    if (usedPercent === undefined || !minutes) return [];
    const resetAt = countOf(limit.resets_at) * SECOND || undefined;
    return [{ name: `${formatDuration(minutes * MINUTE)} limit`, usedPercent, resetAt }];
  });
}

function requestOf({ info, rate_limits: limits }: Fields, at: number, memo: Fields): ModelRequest[] {
  const { total_token_usage: sums, last_token_usage: last, model_context_window: window } = fieldsOf(info);
  // The event is written again with each change of the limits, and then the running total has not moved.
  const total = countOf(fieldsOf(sums).total_tokens);
  if (!total || total === memo.total) return [];
  memo.total = total;
  if (at - countOf(memo.copiedAt) < COPY_GAP_MS) {
    memo.copiedAt = at;
    return [];
  }
  const counts = fieldsOf(last);
  const input = countOf(counts.input_tokens);
  const cacheReadTokens = Math.min(input, countOf(counts.cached_input_tokens));
  return [
    {
      id: `${at} ${total}`,
      at,
      model: textOf(memo.model),
      // Its input includes the cached tokens, and its output the reasoning.
      tokens: { inputTokens: input - cacheReadTokens, cacheReadTokens, outputTokens: countOf(counts.output_tokens) },
      context: memo.isSubagent ? undefined : { used: countOf(counts.total_tokens), window: countOf(window) },
      limits: limitsOf(fieldsOf(limits)),
    },
  ];
}

export const usage: UsageFormat = {
  files: '{sessions,archived_sessions}/**/*.jsonl',
  clue: /"(?:token_count|turn_context|session_meta)"/,
  read(line, memo) {
    const [payload, at] = [fieldsOf(line.payload), timeOf(line.timestamp)];
    if (line.type === 'session_meta' && payload.forked_from_id) memo.copiedAt = at;
    if (line.type === 'session_meta') memo.isSubagent ??= 'subagent' in fieldsOf(payload.source);
    if (line.type === 'turn_context') memo.model = stringOf(payload.model) ?? memo.model;
    return payload.type === 'token_count' && at !== undefined ? requestOf(payload, at, memo) : [];
  },
};
