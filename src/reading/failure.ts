export type FailureCondition = 'auth' | 'quota' | 'rate_limited' | 'context_full' | 'api_errors';

const MAX_FAILURE_CHARS = 1000;

/** A limit that names when it lifts clears by itself, whatever else the text says about buying more. */
const LIFTS =
  /\b(?:resets? (?:at|in|on|after|\d|[a-z]{3} \d)|(?:try again|retry) (?:at|in|after) (?:\d|[a-z]{3,9},? \d)|continu\w+ automatically)/i;
const LIMIT = /limit|quota|capacity|exhausted|out of (?:extra )?usage/i;

const CAUSES: [FailureCondition, RegExp][] = [
  [
    'context_full',
    /context(?:[ _]window)?[ _](?:limit|length|is full)|(?:prompt|input|conversation) (?:is )?too long|out of room|too large to compact|exceeds? the (?:model's )?context|token count.{0,30}exceeds|compact\w* is thrashing|maximum context/i,
  ],
  [
    'auth',
    /\b401\b|\/login|not logged in|(?:invalid|incorrect|missing|expired|revoked)[ _](?:x-)?(?:api[ _-]key|credentials|(?:\w+ )?token\b)|api[ _]key.{0,12}(?:not valid|invalid|expired|missing)|token (?:has |was |is )?(?:been )?(?:expired|revoked)|authentication[ _](?:error|failed|required)|unauthori[sz]ed|unauthenticated|(?:sign|log) in again|(?:account|organi[sz]ation)\b.{0,30}\b(?:disabled|suspended|on hold|not have access)|issue with the selected model/i,
  ],
  [
    'quota',
    /credit balance|out of credits|credits?\b.{0,20}\b(?:exhausted|depleted|used up|run out)|(?:no|add|buy|purchase|more) credits|insufficient[ _](?:quota|credits?|funds|balance)|quota exceeded|exceeded your current quota|exhausted your daily|spend(?:ing)? (?:limit|cap)|billing|payment required|\b402\b|usage limit reached for/i,
  ],
  [
    'rate_limited',
    /\b429\b|rate[ _-]?limit|too many requests|cooling down|(?:hit|reached) your .{0,30}limit|(?:usage|weekly|daily|session|hour) limit|resource.{0,10}exhausted/i,
  ],
];

/** The cause named by text that is already known to come from a CLI's error channel. */
export function causeOf(errorText: string): FailureCondition | undefined {
  const text = errorText.slice(0, MAX_FAILURE_CHARS).replace(/\s+/g, ' ');
  const cause = CAUSES.find(([, pattern]) => pattern.test(text))?.[0];
  if (cause === 'context_full' || cause === 'auth') return cause;
  if (LIFTS.test(text) && LIMIT.test(text)) return 'rate_limited';
  if (cause) return cause;
  return /API Error|overloaded|at capacity|high demand|stream (?:disconnected|error)|request timed out/i.test(text)
    ? 'api_errors'
    : undefined;
}

/** The CLIs' own codes. A model that the account cannot use needs a person, as a sign-in does. */
const CODES: [FailureCondition, RegExp][] = [
  [
    'auth',
    /^(?:authentication_failed|unauthorized|oauth_org_not_allowed|account_on_hold|model_not_found|ProviderAuthError)$/,
  ],
  ['quota', /^billing_error$/],
  ['rate_limited', /^(?:rate_limit|usage_limit_(?:reached|exceeded))$/],
  ['context_full', /^(?:prompt_too_long|context_window_exceeded|ContextOverflowError)$/],
];

/** The cause of an error that ended a turn. Its words come first, since one code covers both a rate and a spend limit. */
export function causeOfError(text: string, code = ''): FailureCondition {
  const [said, coded] = [causeOf(text), CODES.find(([, pattern]) => pattern.test(code))?.[0]];
  if (coded === 'auth' || coded === 'quota') return coded;
  return said && said !== 'api_errors' ? said : (coded ?? 'api_errors');
}

export function resumesByItself(text: string): boolean {
  return /(?:continu|resum)\w* automatically|auto-(?:resum|continu)/i.test(text);
}

export function attemptOf(text: string): number | undefined {
  const match = /(?:attempt #?|reconnecting\W{1,4}|retrying )(\d{1,4})\b/i.exec(text);
  return match ? Number(match[1]) : undefined;
}
