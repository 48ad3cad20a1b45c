import * as z from 'zod';

const checkSchema = z
  .object({
    /** What was tried, such as `relay main` or `database`. */
    subject: z.string(),
    /** A warning is something that the tracker runs without. */
    status: z.enum(['ok', 'warning', 'failed']),
    detail: z.string(),
  })
  .meta({ id: 'Check' });
export type Check = z.infer<typeof checkSchema>;

export const checkReportSchema = z
  .object({ ok: z.boolean(), checks: z.array(checkSchema) })
  .meta({ id: 'CheckReport' });
export type CheckReport = z.infer<typeof checkReportSchema>;

export const passed = (subject: string, detail: string): Check => ({ subject, status: 'ok', detail });
export const warning = (subject: string, detail: string): Check => ({ subject, status: 'warning', detail });
export const failed = (subject: string, detail: string): Check => ({ subject, status: 'failed', detail });

export function reportOf(checks: Check[]): CheckReport {
  return { ok: checks.every((check) => check.status !== 'failed'), checks };
}
