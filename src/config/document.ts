import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { ConfigError, type Path, type Problem } from './error.ts';

const MAX_DEPTH = 20;

const SYNTAX_ADVICE: Record<string, string> = {
  InvalidSymbol: 'unexpected text; keys and strings need straight double quotes, and comments start with //',
  CommaExpected: 'expected a comma before this',
  ColonExpected: 'expected a colon',
  ValueExpected: 'expected a value',
  PropertyNameExpected: 'expected a key in double quotes',
  CloseBraceExpected: 'expected a closing }',
  CloseBracketExpected: 'expected a closing ]',
  EndOfFileExpected: 'unexpected text after the closing }',
  UnexpectedEndOfString: 'a string is not closed on its line',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash in a string must be doubled, as in "C:\\\\work"',
  InvalidUnicode: 'a backslash in a string must be doubled, as in "C:\\\\users"',
  InvalidCharacter: 'a tab or control character in a string must be escaped',
};

/** JSON with comments and trailing commas, which remembers where each value stood. */
export interface Document {
  value: unknown;
  /** Keys given twice, and keys that no object may have. */
  problems: Problem[];
  /** The line of the value at `path`, or of the nearest thing around it. */
  lineOf(path: Path): number;
}

export function readDocument(source: string): Document {
  const text = plainSpaces(source);
  refuseDeepNesting(text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const { line, column } = positionOf(text, error.offset);
    const advice = SYNTAX_ADVICE[printParseErrorCode(error.error)] ?? 'not valid JSON';
    throw new ConfigError(`line ${line}, column ${column}: ${advice}`);
  }
  if (!root) throw new ConfigError('the configuration is empty; the smallest one is {}');
  const lineOf = (path: Path): number => {
    const node = findNodeAtLocation(root, [...path]);
    return node ? positionOf(text, node.offset).line : lineOf(path.slice(0, -1));
  };
  return { value: getNodeValue(root), problems: badKeys(root, []), lineOf };
}

/** Byte order marks, and the spaces that come with text copied from a web page, outside strings and comments. */
function plainSpaces(text: string): string {
  const tokens = /"(?:[^"\\\r\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|([\ufeff\u00a0\u200b\u202f\u3000])/g;
  return text.replace(/^\ufeff/, '').replace(tokens, (token, space?: string) => (space ? ' ' : token));
}

/** The parser recurses, so depth is checked on the way down. */
function refuseDeepNesting(text: string): void {
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_DEPTH) throw new ConfigError(`the configuration is nested more than ${MAX_DEPTH} levels deep`);
  };
  const leave = (): void => {
    depth--;
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

function positionOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

function badKeys(node: Node, path: Path): Problem[] {
  const children = node.children ?? [];
  if (node.type === 'array') return children.flatMap((child, index) => badKeys(child, [...path, index]));
  const seen = new Set<string>();
  return children.flatMap((property) => {
    const [key, value] = property.children as [Node, Node];
    const here = [...path, key.value];
    if (key.value === '__proto__') return [{ path: here, message: 'this name cannot be used as a key' }];
    if (seen.has(key.value)) return [{ path: here, message: 'this key is given twice; keep one' }];
    seen.add(key.value);
    return badKeys(value, here);
  });
}
