import {
  type CloudflarePlan,
  DATABASE_BYTES,
  FREE_DAILY_CAP,
  ROOM_MADE_AT,
  type Spending,
} from '../domain/allowance.ts';
import { DAY, MINUTE, startOf } from '../domain/duration.ts';
import { localTime } from '../domain/zone.ts';
import { type Check, failed, warning } from './report.ts';

const CAPS = {
  objectRows: { name: 'Durable Object rows written', stops: 'polls and alerts' },
  objectRequests: { name: 'requests', stops: 'polls and alerts' },
  d1Rows: { name: 'D1 rows written', stops: 'writes to history' },
};
const WARNED_AT = 0.8;
/** The counts are estimates, so only this far past a cap do they show that the plan has none. */
const SURELY_PAID_AT = 1.5;
/** A start is busier than what follows, so a rate is not taken from less than this. */
const SHORTEST_SAMPLE = 30 * MINUTE;

const SET_PLAN = 'On the paid plan, set "plan": "paid".';

/** Whether Cloudflare refused something for a spent daily cap, as in "Exceeded allowed rows written in Durable Objects free tier". */
export function isCapError(message: string): boolean {
  return /exceeded.*free tier/i.test(message);
}

/** The Free plan's daily caps that are near, at the day's rate. `stalled`: ticks have stopped. */
export function judgeCaps(
  spendings: Spending[],
  plan: CloudflarePlan | undefined,
  stalled: boolean,
  now: number,
): Check[] {
  const today = spendings.filter(({ since }) => since >= startOf(DAY, now));
  const total = (amount: (spending: Spending) => number): number => today.reduce((sum, each) => sum + amount(each), 0);
  const meters = Object.keys(CAPS) as (keyof typeof CAPS)[];
  const isPaid = meters.some((meter) => total((each) => each[meter]) > SURELY_PAID_AT * FREE_DAILY_CAP);
  if (plan === 'paid' || isPaid) return [];
  return meters.flatMap((meter) => {
    const { name, stops } = CAPS[meter];
    const used = total((each) => each[meter]);
    const rate = total((each) => each[meter] / Math.max(each.until - each.since, SHORTEST_SAMPLE));
    const spentAt = now + Math.max(0, FREE_DAILY_CAP - used) / rate;
    const cap = `the Free plan's daily cap of ${FREE_DAILY_CAP.toLocaleString('en')} ${name}`;
    const isNear = used >= WARNED_AT * FREE_DAILY_CAP;
    if (stalled && isNear && meter !== 'd1Rows') {
      return failed('plan', `It seems that ${cap} is spent: ${stops} have stopped until 00:00 UTC.`);
    }
    const runsOut = spentAt < startOf(DAY, now) + DAY;
    if (!isNear && !runsOut) return [];
    const share = Math.min(100, Math.round((100 * used) / FREE_DAILY_CAP));
    const forecast =
      runsOut && `At this rate ${stops} stop at ${localTime(spentAt, 'UTC').slice(11)} UTC, until midnight UTC.`;
    const advice = 'Send hooks through a host, lengthen pollInterval, or change plan.';
    return warning(
      'plan',
      [`About ${share}% of ${cap} is used.`, forecast, advice, !plan && SET_PLAN].filter(Boolean).join(' '),
    );
  });
}

export function judgeDatabaseSize(bytes: number, plan: CloudflarePlan | undefined): Check[] {
  const assumed = plan ?? (bytes > DATABASE_BYTES.free * 1.1 ? 'paid' : 'free');
  const limit = DATABASE_BYTES[assumed];
  if (bytes < WARNED_AT * limit) return [];
  const size = (count: number): string =>
    count < 1e9 ? `${Math.round(count / 1e6)} MB` : `${+(count / 1e9).toFixed(1)} GB`;
  const isKnown = plan !== undefined || assumed === 'paid';
  const when = isKnown ? `Above ${size(ROOM_MADE_AT * limit)}` : 'When it is full';
  const text = `The database holds ${size(bytes)}, and D1's limit on the ${assumed === 'free' ? 'Free' : 'paid'} plan is ${size(limit)}. ${when} the oldest history is deleted, whatever "retention" says.`;
  return [warning('database size', isKnown ? text : `${text} ${SET_PLAN}`)];
}
