/** One JSON line. Whatever is passed must already be free of secrets. */
export function log(
  event: string,
  fields: Record<string, unknown> = {},
  level: 'info' | 'warn' | 'error' = 'info',
): void {
  console.log(JSON.stringify({ time: new Date().toISOString(), level, event, ...fields }));
}
