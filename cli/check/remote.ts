import * as z from 'zod';
import { type CheckReport, checkReportSchema, failed, passed, reportOf } from '../../src/check/report.ts';
import { MINUTE } from '../../src/domain/duration.ts';
import { errorMessage } from '../../src/domain/text.ts';

const TIMEOUT = MINUTE;
const refusalSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

async function ask(url: string, token: string | undefined): Promise<{ status: number; body: unknown }> {
  const response = await fetch(`${url}/api/check`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    // The token is for this address alone.
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT),
  });
  return { status: response.status, body: await response.json().catch(() => undefined) };
}

function explainRefusal({ code, message }: { code: string; message: string }, token: string | undefined): string {
  if (code === 'no_token') return 'the deployment has no TRACKER_TOKEN: run "npx wrangler secret put TRACKER_TOKEN"';
  if (!token) return "set TRACKER_TOKEN in this shell to the deployment's token, to check the rest";
  return code === 'unauthorized' ? "the TRACKER_TOKEN in this shell is not the deployment's" : message;
}

/** Has the tracker at `url` check itself. */
export async function checkRemote(url: string, token: string | undefined): Promise<CheckReport> {
  if (token && /[^ -~]/.test(token)) return reportOf([failed('token', 'TRACKER_TOKEN must be ASCII, on one line')]);
  const reply = await ask(url, token).catch((error: Error) => errorMessage(error.cause ?? error));
  if (typeof reply === 'string') return reportOf([failed('tracker', `cannot reach ${url}: ${reply}`)]);

  const answers = passed('tracker', `answers at ${url}`);
  const report = checkReportSchema.safeParse(reply.body).data;
  if (report) return reportOf([answers, ...report.checks]);
  const refusal = refusalSchema.safeParse(reply.body).data?.error;
  if (refusal && (reply.status === 401 || reply.status === 403)) {
    return reportOf([answers, failed('token', explainRefusal(refusal, token))]);
  }
  const isRedirect = reply.status >= 300 && reply.status < 400;
  const cause = isRedirect ? 'a redirect, such as to https or a sign-in page' : 'not a reply from Progress Tracker';
  return reportOf([failed('tracker', `${url}/api/check gave HTTP ${reply.status}: ${refusal?.message ?? cause}`)]);
}
