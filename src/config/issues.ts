import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { formatProblem, type Path, type Problem } from './error.ts';

type Schema = z.core.$ZodType;

/** The objects, lists and records that a schema may stand for, once its wrappers are taken off. */
function unwrap(schema: Schema): z.core.$ZodTypes['_zod']['def'][] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return unwrap(def.innerType);
  if (def.type === 'pipe') return [...unwrap(def.in), ...unwrap(def.out)];
  if (def.type === 'union') return def.options.flatMap(unwrap);
  return [def];
}

function keysAt(schema: Schema, [step, ...rest]: Path): string[] {
  return unwrap(schema).flatMap((def) => {
    if (step === undefined) return def.type === 'object' ? Object.keys(def.shape) : [];
    if (def.type === 'array') return keysAt(def.element, rest);
    if (def.type === 'record') return keysAt(def.valueType, rest);
    const field = def.type === 'object' && Object.hasOwn(def.shape, step) ? def.shape[step] : undefined;
    return field ? keysAt(field, rest) : [];
  });
}

/** The candidate that `word` is most likely a slip or a shortening of. */
export function nearest(word: string, candidates: string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const typed = plain(word);
  const ranked = candidates
    .map((candidate) => ({ candidate, known: plain(candidate), edits: distance(typed, plain(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  const slip = ranked.find(({ edits }) => edits <= Math.min(typed.length / 2, Math.max(2, typed.length / 3)));
  const stem = typed.replace(/s$/, '');
  const part = ranked.find(({ known }) => stem.length > 2 && (known.includes(stem) || typed.includes(known)));
  return (slip ?? part)?.candidate;
}

function unknownKey(key: string, known: string[]): string {
  const suggestion = nearest(key, known);
  if (suggestion) return `unknown key; did you mean "${suggestion}"?`;
  return `unknown key; expected one of ${[...new Set(known)].join(', ')}`;
}

function explain(issue: z.core.$ZodIssue, parent: Path, schema: Schema): Problem[] {
  const path = [...parent, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(schema, path);
    return issue.keys.map((key) => ({ path: [...path, key], message: unknownKey(key, known) }));
  }
  if (issue.code === 'invalid_union') {
    const rightKind = issue.errors.find((branch) =>
      branch.some((inner) => inner.code !== 'invalid_type' || inner.path.length > 0),
    );
    if (rightKind) return rightKind.flatMap((inner) => explain(inner, path, schema));
    const kinds = issue.errors.flat().flatMap((inner) => (inner.code === 'invalid_type' ? [inner.expected] : []));
    if (issue.message === 'Invalid input' && kinds.length > 0) {
      return [{ path, message: `expected ${kinds.join(' or ')}` }];
    }
  }
  const message = issue.message
    .replace(/^(Invalid input|Invalid option|Too small|Too big): /, '')
    .replace(/^(expected \w+), received undefined$/, 'missing; $1')
    .replace('expected string to have >=1 characters', 'expected text, not an empty string');
  return [{ path, message }];
}

export function problemsOf(error: z.ZodError, schema: Schema): Problem[] {
  return error.issues.flatMap((issue) => explain(issue, [], schema));
}

/** One line for each problem: the field's path, and what was expected there. */
export function describeIssues(error: z.ZodError, schema: Schema): string {
  return problemsOf(error, schema).map(formatProblem).join('\n');
}
