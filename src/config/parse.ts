import { configProblems } from './consistency.ts';
import { type Document, readDocument } from './document.ts';
import { ConfigError, formatPath, formatProblem, type Path, type Problem } from './error.ts';
import { problemsOf } from './issues.ts';
import { fillReferences, type Reference } from './references.ts';
import { type Config, configSchema } from './schema.ts';

export { ConfigError } from './error.ts';
export { describeIssues } from './issues.ts';

const MAX_PROBLEMS_SHOWN = 20;

interface Reading {
  config: Config | undefined;
  problems: Problem[];
  references: Reference[];
}

/** Throws a `ConfigError` that lists everything wrong with it. */
export function parseConfig(text: string, variables: Record<string, unknown>): Config {
  const document = readDocument(text);
  const { config, problems, references } = read(document, variables);
  const unset = references
    .filter(({ isSet, isOptional }) => !isSet && !isOptional)
    .map(({ name, path }) => ({ path, message: `${name} is not set; set it as a secret or in the environment` }));
  if (!config || problems.length + unset.length > 0) throw errorFor([...problems, ...unset], document);
  return config;
}

/** For work that calls nothing outside: an unset reference is an error only where no stand-in fits. */
export function parseConfigOffline(text: string, variables: Record<string, unknown>): Config {
  const document = readDocument(text);
  const { config, problems } = read(document, variables);
  if (problems.length > 0) throw errorFor(problems, document);
  return config ?? parseConfig(text, variables);
}

/** Checks all that can be checked without the secrets, as before a deploy, and says which ones it refers to. */
export function checkWithoutSecrets(text: string): Reference[] {
  const document = readDocument(text);
  const { problems, references } = read(document, {});
  if (problems.length > 0) throw errorFor(problems, document);
  return references;
}

/** The variables that the configuration refers to, whether or not it is valid otherwise. */
export function referencesIn(text: string, variables: Record<string, unknown> = {}): Reference[] {
  return fillReferences(readDocument(text).value, variables, standIn).references;
}

/** Takes an unset reference's place, so that the rest can still be checked. */
function standIn(path: Path): string {
  return /url$/i.test(String(path.at(-1))) ? 'https://unset.invalid' : `unset-${path.join('-')}`;
}

function read(document: Document, variables: Record<string, unknown>): Reading {
  const { value, references } = fillReferences(document.value, variables, standIn);
  const result = configSchema.safeParse(value);
  const found = result.success ? configProblems(result.data) : problemsOf(result.error, configSchema);
  const referenceAt = new Map(references.map((reference) => [formatPath(reference.path), reference]));
  const problems = found.flatMap(({ path: parsedPath, message }) => {
    const path = asWritten(parsedPath, value);
    const reference = referenceAt.get(formatPath(path));
    if (!reference || message.startsWith('unknown key')) return [{ path, message }];
    if (!reference.isSet) return [];
    return [{ path, message: `${message.replace(/, got .*/s, '')} (in the value of ${reference.name})` }];
  });
  return { config: result.data, problems: [...document.problems, ...problems], references };
}

/** The schema reads a lone channel as a list of one. */
function asWritten(path: Path, value: unknown): Path {
  const isLoneChannel = path[0] === 'alerting' && !Array.isArray((value as { alerting: unknown }).alerting);
  return isLoneChannel ? ['alerting', ...path.slice(2)] : path;
}

function errorFor(problems: Problem[], document: Document): ConfigError {
  const lines = problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map((problem) => `${formatProblem(problem)} (line ${document.lineOf(problem.path)})`);
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return new ConfigError(lines.join('\n'));
}
