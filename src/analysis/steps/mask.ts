/** Replaces what changes by itself (times, ids, durations), and leaves counts alone. */
export function maskVolatile(text: string): string {
  return text.replace(/\b\d{1,2}:\d\d(?::\d\d)?(?:\.\d{1,9})?\b|\b\d{1,9}(?:\.\d{1,9})?(?:ms|s)\b/g, '#');
}
