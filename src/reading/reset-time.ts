import { DAY, HOUR, MINUTE, SECOND } from '../domain/duration.ts';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND };

const CUE = /\b(?:resets?|try again|retry(?:ing)?|automatically|available again|until)\b/gi;
const SPAN =
  /^(?:\d{1,6}(?:\.\d{1,9})? ?(?:ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])[ ,]{0,2}(?:and )?)+/i;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]{5,18}(?:Z|[+-]\d\d:\d\d)/;
const WALL_TIME = new RegExp(
  `^(?:(?<tomorrow>tomorrow),? |(?<weekday>${WEEKDAYS.join('|')})[a-z]*,? )?` +
    `(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d{1,2})(?:st|nd|rd|th)?,? (?:(?<year>\\d{4}),? )?)?(?:at )?` +
    '(?<hour>\\d{1,2})(?::(?<minute>\\d\\d))? ?(?<half>[ap]m)?(?: ?\\(?(?<zone>[a-z][\\w/+:-]{1,40}))?',
  'i',
);

/** Limits of this kind last at most this long, so a time further off than that is yesterday's. */
const SESSION_LIMIT = { pattern: /session limit|5-hour/i, length: 5 * HOUR + MINUTE };
/** A time this recently past has just gone by, and does not mean tomorrow. */
const JUST_PAST = 10 * MINUTE;

/** How long the span at the start of `text` is, as in "2h 29m" or "4 seconds". */
export function parseSpan(text: string): number | undefined {
  const span = SPAN.exec(text)?.[0].toLowerCase();
  if (!span) return undefined;
  let total = 0;
  for (const [, count, unit = ''] of span.matchAll(/([\d.]+) ?(ms|[dhms])/g))
    total += Number(count) * (UNITS[unit] ?? 1);
  return Math.round(total);
}

/** When a limit lifts. A time of day with no zone is taken as UTC. `mayBeOld`: the banner was not seen to appear. */
export function parseResetTime(banner: string, now: number, mayBeOld = false): number | undefined {
  const text = banner.slice(0, 1000).replace(/\s+/g, ' ');
  for (const cue of text.matchAll(CUE)) {
    const rest = text.slice(cue.index + cue[0].length).replace(/^:? (?:(?:at|in|on|after) )?/, '');
    const span = parseSpan(rest);
    if (span !== undefined) return now + span;
    const instant = Date.parse(ISO_TIME.exec(rest)?.[0] ?? '');
    if (instant) return instant;
    const earliest = mayBeOld && SESSION_LIMIT.pattern.test(text) ? now + SESSION_LIMIT.length - DAY : now - JUST_PAST;
    const time = wallTime(rest, now, earliest);
    if (time !== undefined) return time;
  }
  return undefined;
}

function wallTime(text: string, now: number, earliest: number): number | undefined {
  const parts = WALL_TIME.exec(text)?.groups;
  if (!parts || !(parts.minute || parts.half)) return undefined;
  const hour = parts.half ? (Number(parts.hour) % 12) + (/p/i.test(parts.half) ? 12 : 0) : Number(parts.hour);
  const minute = Number(parts.minute ?? 0);
  if (hour > 23 || minute > 59) return undefined;

  const offsetAt = zoneOffset(parts.zone);
  const instantOn = (midnight: number): number => {
    const wall = midnight + hour * HOUR + minute * MINUTE;
    return wall - offsetAt(wall - offsetAt(wall));
  };
  const today = Math.floor((now + offsetAt(now)) / DAY) * DAY;
  if (parts.month) {
    const month = MONTHS.indexOf(parts.month.toLowerCase());
    const year = new Date(today).getUTCFullYear();
    const years = parts.year ? [Number(parts.year)] : [year - 1, year, year + 1];
    const instants = years.map((each) => instantOn(Date.UTC(each, month, Number(parts.day))));
    return instants.sort((a, b) => Math.abs(a - now) - Math.abs(b - now))[0];
  }
  for (let day = parts.tomorrow ? 1 : -1; day <= 7; day++) {
    const midnight = today + day * DAY;
    if (parts.weekday && WEEKDAYS[new Date(midnight).getUTCDay()] !== parts.weekday.toLowerCase()) continue;
    if (instantOn(midnight) >= earliest) return instantOn(midnight);
  }
  return undefined;
}

/** Abbreviations that `Intl` refuses or reads as a place, in hours from UTC. */
const ABBREVIATIONS = new Map(
  Object.entries({ PST: -8, PDT: -7, MST: -7, MDT: -6, CST: -6, CDT: -5, EST: -5, EDT: -4, BST: 1, CET: 1, CEST: 2 }),
);

function zoneOffset(zone = 'UTC'): (instant: number) => number {
  const hours = ABBREVIATIONS.get(zone);
  if (hours !== undefined) return () => hours * HOUR;
  if (/^(?:UTC|GMT)/i.test(zone)) return () => signedOffset(zone);
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    return (instant) => signedOffset(format.format(instant));
  } catch {
    // The word after the time was not a zone.
    return () => 0;
  }
}

function signedOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /(?:UTC|GMT)([+-])(\d{1,2})(?::?(\d\d))?/i.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}
