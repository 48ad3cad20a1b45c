import type { ContextBlock, HeaderBlock, KnownBlock, PlainTextElement, SectionBlock } from '@slack/web-api';
import { clip, oneLine } from '../../domain/text.ts';
import { printableLines } from '../outline.ts';

const MAX_SECTION_CHARS = 3000;
const MAX_HEADER_CHARS = 150;
/** Slack refuses a message whose blocks come to about 13,000 characters, although it documents no such limit. */
const MAX_MESSAGE_CHARS = 12_000;
const MAX_LOG_LINE_CHARS = 200;
const MAX_QUOTE_CHARS = 5000;
const MAX_CUT_QUOTE_CHARS = 1000;
/** What fits a section, ending with a line where it can, and never inside an entity or a surrogate pair. */
const QUOTE_PART = /.{1,2900}$|.{1500,2900}\n|.{1,2900}(?<!&[a-z]{0,3}|[\ud800-\udbff])/gs;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/** Invisible, and beside a formatting mark it keeps Slack from acting on it. mrkdwn has no other escape. */
export const SOFT_HYPHEN = '\u00ad';

/** `text` is what a notification shows. */
export interface SlackMessage {
  text: string;
  blocks: KnownBlock[];
}

function escapeEntities(text: string): string {
  return text.toWellFormed().replace(/[&<>]/g, (char) => ENTITIES[char] ?? char);
}

/** Cuts text that is already escaped, never inside an entity. */
function clipEscaped(escaped: string, max: number): string {
  return escaped.length <= max ? escaped : clip(escaped, max).replace(/&[a-z]*…$/, '…');
}

/** Untrusted text as one line of mrkdwn, at most `max` long, with no mention, link or formatting in it. */
export function literal(text: string, max: number): string {
  const escaped = escapeEntities(clip(oneLine(text), max));
  return clipEscaped(escaped.replace(/`|(?<![\p{L}\p{N}])[*_~](?=\S)/gu, `${SOFT_HYPHEN}$&${SOFT_HYPHEN}`), max);
}

export function plainText(text: string, max: number): PlainTextElement {
  return { type: 'plain_text', text: clipEscaped(escapeEntities(oneLine(text)), max) || '…', emoji: false };
}

export function header(text: string): HeaderBlock {
  return { type: 'header', text: plainText(text, MAX_HEADER_CHARS) };
}

/** Without `verbatim`, Slack would turn a bare "@channel" into a mention. */
export function section(mrkdwn: string): SectionBlock {
  return {
    type: 'section',
    text: { type: 'mrkdwn', text: clipEscaped(mrkdwn, MAX_SECTION_CHARS) || '…', verbatim: true },
  };
}

export function footnote(mrkdwn: string): ContextBlock {
  return {
    type: 'context',
    elements: [{ type: 'mrkdwn', text: clipEscaped(mrkdwn, MAX_SECTION_CHARS), verbatim: true }],
  };
}

/** A line for each fact that is known. */
export function factLines(facts: [label: string, value: string | undefined][], max: number): string[] {
  return facts.flatMap(([label, value]) => (value ? [`*${label}:* ${literal(value, max)}`] : []));
}

export function link(url: string, label: string): string {
  return `<${escapeEntities(url).replaceAll('|', '%7C')}|${label}>`;
}

function escapeCode(text: string): string {
  return escapeEntities(text).replace(/`(?=`)/g, `\`${SOFT_HYPHEN}`);
}

/** Text as code, from its start and unfolded, and whether that is all of it. */
export function quoteBlocks(lines: string[]): { blocks: SectionBlock[]; whole: boolean } {
  const code = (text: string): SectionBlock => ({ ...section(`\`\`\`\n${text}\n\`\`\``), expand: true });
  const text = escapeCode(lines.join('\n'));
  if (JSON.stringify(text).length > MAX_QUOTE_CHARS) {
    return { blocks: [code(clipEscaped(text, MAX_CUT_QUOTE_CHARS))], whole: false };
  }
  return { blocks: (text.match(QUOTE_PART) ?? []).map(code), whole: true };
}

/** The last lines that fit, or no block where there is nothing to show. */
export function outputBlocks(texts: string[], most: { lines: number; chars: number }): SectionBlock[] {
  const lines = printableLines(texts)
    .filter(Boolean)
    .slice(-most.lines)
    .map((line) => clipEscaped(escapeCode(line), MAX_LOG_LINE_CHARS));
  while (lines.join('\n').length > most.chars) lines.shift();
  return lines.length > 0 ? [section(`\`\`\`\n${lines.join('\n')}\n\`\`\``)] : [];
}

/** Items of mrkdwn, in as many sections as it takes. Those past `room` characters of JSON are counted instead. */
export function listBlocks(items: string[], separator: string, room: number): KnownBlock[] {
  const jsonLength = (value: unknown): number => JSON.stringify(value).length;
  const rest = (count: number): ContextBlock => footnote(`… and ${count} more`);
  const sections: string[] = [];
  let left = room - jsonLength(rest(items.length));
  for (const [index, item] of items.entries()) {
    const last = sections.at(-1);
    const joins = last !== undefined && last.length + separator.length + item.length <= MAX_SECTION_CHARS;
    left -= joins ? jsonLength(separator + item) - jsonLength('') : jsonLength([section(item)]);
    if (left < 0) return [...sections.map(section), rest(items.length - index)];
    if (joins) sections[sections.length - 1] = last + separator + item;
    else sections.push(item);
  }
  return sections.map(section);
}

/** What `listBlocks` may use of a message that also holds these blocks. */
export function roomBeside(blocks: KnownBlock[]): number {
  return MAX_MESSAGE_CHARS - JSON.stringify(blocks).length;
}
