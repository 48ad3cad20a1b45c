import type { Path } from './error.ts';

/** `${NAME}`. A doubled dollar sign keeps it as text. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

export interface Reference {
  name: string;
  path: Path;
  isSet: boolean;
  /** Whether the tracker runs without it: a model's key, or any setting of a disabled channel. */
  isOptional: boolean;
}

/** A copy with its references filled. A string that needs an unset one becomes what `whenUnset` gives. */
export function fillReferences(
  root: unknown,
  variables: Record<string, unknown>,
  whenUnset: (path: Path) => string | undefined,
): { value: unknown; references: Reference[] } {
  const references: Reference[] = [];

  function fillString(text: string, path: Path, isOptional: boolean): string | undefined {
    let isComplete = true;
    const filled = text.replace(REFERENCE, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1);
      const variable = variables[name];
      // A secret piped in from a file or `echo` often ends in a newline.
      const value = typeof variable === 'string' ? variable.trim() : '';
      references.push({ name, path, isSet: value !== '', isOptional });
      isComplete &&= value !== '';
      return value;
    });
    if (isComplete) return filled;
    return isOptional ? undefined : whenUnset(path);
  }

  function fill(value: unknown, path: Path, isOptional: boolean): unknown {
    if (typeof value === 'string') return fillString(value, path, isOptional || path.join('.') === 'llm.apiKey');
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      return value.map((item, index) => fill(item, [...path, index], isOptional)).filter((item) => item !== undefined);
    }
    const isDisabledChannel = path[0] === 'alerting' && 'enabled' in value && value.enabled === false;
    const entries = Object.entries(value).map(([key, item]) => [
      key,
      fill(item, [...path, key], isOptional || isDisabledChannel),
    ]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }

  return { value: fill(root, [], false), references };
}
