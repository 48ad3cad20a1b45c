/** The CLIs' formats drift between versions, so a field of the wrong type reads as absent. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function itemsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** Unix milliseconds of an ISO 8601 time. */
export function timeOf(value: unknown): number | undefined {
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value) ? numberOf(Date.parse(value)) : undefined;
}

/** A string, or the text of a list of content blocks. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return itemsOf(Array.isArray(content) ? content : [content])
    .flatMap((block) => stringOf(block.text) ?? [])
    .join('\n');
}

/** JSON with sorted keys, since two reports of one call order them differently. Deep nesting is left out. */
export function stableJson(value: unknown, depth = 8): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? '';
  if (depth === 0) return '…';
  if (Array.isArray(value)) return `[${value.map((item) => stableJson(item, depth - 1)).join(',')}]`;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${stableJson(item, depth - 1)}`).join(',')}}`;
}
