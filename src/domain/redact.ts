/** Replaces anything that looks like a secret with `[redacted]`. */
export function redact(text: string): string {
  return text.replace(/\b(?:sk-|xox[abp]-|gh[pousr]_)[\w-]{16,}/g, '[redacted]');
}
