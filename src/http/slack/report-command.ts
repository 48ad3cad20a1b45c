import { parseDuration } from '../../config/duration.ts';
import { withQuery } from '../../domain/paths.ts';
import { reportText, reportTitle } from '../../messages/report.ts';
import { footnote, link, literal, type SlackMessage } from '../../notify/slack/blocks.ts';
import { findRelay } from './names.ts';
import { listing, MAX_PHRASE_CHARS } from './replies.ts';
import type { SlackRequest } from './request.ts';
import { joinWords, type Word } from './words.ts';

const AGENTS_SHOWN = 12;

export async function report(words: Word[], { operations, origin, now }: SlackRequest): Promise<SlackMessage> {
  const period = parseDuration(words.at(-1)?.text ?? '');
  const named = 'ms' in period ? words.slice(0, -1) : words;
  const relay = named.length > 0 ? findRelay((await operations.status()).relays, joinWords(named)).id : undefined;
  const result = await operations.report({ relay, since: 'ms' in period ? now - period.ms : undefined, until: now });
  // Slack drops leading spaces, but not an em space.
  const lines = reportText(result, AGENTS_SHOWN)
    .split('\n')
    .flatMap((line) =>
      line ? `${line.startsWith(' ') ? '\u2003' : ''}${literal(line.trim(), MAX_PHRASE_CHARS)}` : [],
    );
  const page = link(origin + withQuery('/report', { relay }), 'Open the report');
  return listing(reportTitle(result), lines, [footnote(page)]);
}
