import { fieldsOf, stringOf, textOf, timeOf } from '../../reading/events/json.ts';
import { countOf, type UsageFormat } from '../../reading/usage/format.ts';

const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
/** Models with one size of window. Later ones may have either, which shows only once it is reached or passed. */
const SMALL_ONLY = /haiku|claude-3|opus-4(?:-[015])?(?:-\d{8})?$/;

/**
 * Each block of a reply is a line with the whole reply's usage so far. A subagent's messages that older versions copy
 * into `progress` lines are left out, since its own file has them.
 */
export const usage: UsageFormat = {
  files: 'projects/**/*.jsonl',
  clue: /"(?:usage|compactMetadata)"/,
  read(line, memo) {
    const { trigger, preTokens } = fieldsOf(line.compactMetadata);
    if (trigger === 'auto' && countOf(preTokens) <= SMALL_WINDOW) memo.window ??= SMALL_WINDOW;
    const message = fieldsOf(line.message);
    const [id, at, counts] = [stringOf(message.id), timeOf(line.timestamp), fieldsOf(message.usage)];
    if (line.type !== 'assistant' || !id || at === undefined) return [];
    const tokens = {
      inputTokens: countOf(counts.input_tokens),
      outputTokens: countOf(counts.output_tokens),
      cacheWriteTokens: countOf(counts.cache_creation_input_tokens),
      cacheWriteHourTokens: countOf(fieldsOf(counts.cache_creation).ephemeral_1h_input_tokens),
      cacheReadTokens: countOf(counts.cache_read_input_tokens),
    };
    const model = textOf(message.model);
    const used = tokens.inputTokens + tokens.cacheWriteTokens + tokens.cacheReadTokens;
    if (used > SMALL_WINDOW) memo.window = LARGE_WINDOW;
    const window = SMALL_ONLY.test(model) ? SMALL_WINDOW : countOf(memo.window) || undefined;
    const context = line.isSidechain ? undefined : { used, window };
    return [{ id: `${id} ${textOf(line.requestId)}`, at, model, tokens, context }];
  },
};
