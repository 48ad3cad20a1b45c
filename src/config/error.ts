export type Path = (string | number)[];

export interface Problem {
  path: Path;
  message: string;
}

/** Its message has one line for each problem, and holds no secret. */
export class ConfigError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'ConfigError';
  }
}

/** As in `relayServers[0].agents["Worker *"].task`. */
export function formatPath(path: Path): string {
  const parts = path.map((part) => {
    if (typeof part === 'number') return `[${part}]`;
    return /^[A-Za-z_$][\w$]*$/.test(part) ? `.${part}` : `[${JSON.stringify(part)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

export function formatProblem({ path, message }: Problem): string {
  return path.length > 0 ? `${formatPath(path)}: ${message}` : message;
}
