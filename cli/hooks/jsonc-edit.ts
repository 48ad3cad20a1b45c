import { createScanner, type Node } from 'jsonc-parser';

// jsonc-parser's own `modify` drops the comments beside what it removes, and reformats the lines that it touches.

const endOf = (node: Node): number => node.offset + node.length;

/** The last of that name, which is the one that a JSON parser keeps. */
export function member(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

/** Adds a last item to an array, or with `name` a last member to an object, in the file's own indentation. */
export function append(text: string, container: Node, value: unknown, name?: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, container.offset);
  const json = `${name === undefined ? '' : `${JSON.stringify(name)}: `}${JSON.stringify(value, null, unit)}`;
  const entry = `\n${json}`.replaceAll('\n', newline + outer + unit);

  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  const afterLast = last ? endOf(last) : container.offset + 1;
  const comments = text.slice(afterLast, close).trimEnd();
  const space = text.slice(afterLast + comments.length, close);
  const gap = space.includes('\n') ? space : newline + outer;
  return text.slice(0, afterLast) + (last ? ',' : '') + comments + entry + gap + text.slice(close);
}

function commaAfter(text: string, node: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return scanner.getTokenOffset();
}

/** Takes out an item or a property, with its comma and its lines. */
export function remove(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const index = siblings.indexOf(node);
  const beforeComma = index < siblings.length - 1 ? node : siblings[index - 1];
  let blanked = text;
  if (beforeComma) {
    const comma = commaAfter(text, beforeComma);
    blanked = `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
  }
  const before = blanked.slice(0, node.offset).replace('\0', '');
  const after = blanked.slice(endOf(node)).replace('\0', '');
  // A line comment before it needs some line break to end it.
  return (/^\r?\n/.test(after) ? before.trimEnd() : before) + after;
}

/** Whether a container holds nothing but this child: no other, and no comment. */
export function holdsOnly(text: string, container: Node, child: Node): boolean {
  const around = text.slice(container.offset + 1, child.offset) + text.slice(endOf(child), endOf(container) - 1);
  return around.trim() === '';
}
