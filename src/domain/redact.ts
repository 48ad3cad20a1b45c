// Every pattern here is anchored at a token's start or bounded, so that the time taken is linear in the text.

export const REDACTED = '[redacted]';

/** The start of a token, also straight after an escaped newline, a colour code or a percent escape. */
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|\dm|%[0-9A-F]{2})`;

/** Keys that announce themselves by a prefix. */
const KEY_SHAPES = [
  String.raw`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{8,}`,
  String.raw`sk-[\w-]{0,40}?(?:[A-Za-z0-9]{16}|\d{6})[\w-]*`,
  String.raw`(?<![a-z]_)(?:rk|at|nt|ot|sk)_live_[\w-]{4,}`,
  String.raw`br_[A-Za-z0-9]{16}[\w-]*`,
  String.raw`(?:gh[pousr]|[rs]k_test|npm|hf|gsk|r8|whsec|shpat|sbp|do[opr]_v1|lin_api|ntn|cf[au]t)_[A-Za-z0-9]{16}[\w-]*`,
  String.raw`(?:github_pat_|dckr_pat_|glpat-|glrt-|pypi-AgE|GOCSPX-|AIza|tskey-|AGE-SECRET-KEY-)[\w-]{16,}`,
  String.raw`(?:xox[a-z]|xapp)-[\w-]{10,}`,
  String.raw`xai-[A-Za-z0-9]{20}[\w-]*`,
  String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}[\w-]*`,
  String.raw`(?:ya29|hvs|SG)\.[\w-]{16}[\w.-]*`,
  // A JWT's header alone is enough, since a screen may have wrapped the rest.
  String.raw`eyJ(?:hbGci|0eXAi|raWQi|[\w-]{8,400}\.eyJ)[\w.-]*`,
].join('|');
const KEY = new RegExp(`${START}(?:${KEY_SHAPES})`, 'g');

const SECRET_NAMES = 'passw(?:or)?d|passphrase|secret|token|credentials?|key(?:_base)?|_pwd|_pass|_auth';
const VALUE = String.raw`\\"[^"\n]{1,4096}?\\"|"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'|["']?[^\s"'\x60,;&<>(){}[\]\\]+`;
const ASSIGNMENT = new RegExp(String.raw`(?:${SECRET_NAMES})(\\?["']?[ \t]{0,8}(?:=>|:=|[:=])[ \t]{0,8})`, 'gi');
const VALUE_HERE = new RegExp(VALUE, 'y');
const FLAG = /(--(?:[a-z]{1,20}-){0,2}(?:password|token|secret|api-?key) )(["']?)(?![-$<[])([^\s"']{6,})/g;
const HEADER = /(authorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token|bot) )[\w.~+/=-]{4,}/gi;
const BEARER = /(\bbearer )([\w.~+/=-]{12,})/gi;
const COOKIE = /(\bcookie: )[\w.-]{1,80}=[^\n"']+/gi;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)(?![$[{<]|\d{1,5}[?#"',])[^\s/"]{1,400}(?=@)/g;
const URL_TOKEN = /(:\/\/)[\w-]{20,400}(?=@)/g;
const CURL_USER = /((?:^|\s)(?:-u|--user) ["']?[\w.@-]{1,80}:)(?![$[]|\d{1,6}\b|\/\/)[^\s"']{6,}/g;
const SIGNED_URL = /([?&](?:sig|signature|x-amz-signature|x-goog-signature)=)[\w%.+/=-]{16,}/gi;
const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers|commands|actions)\/|\/api\/webhooks\/(?=\d{8}))[\w/-]+/g;

const PEM_BEGIN = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
const PEM_END = /-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
/** A key's body: up to its END line, or where that was cut off, as far as the long runs of base64 go. */
const PEM_BODY = new RegExp(
  String.raw`(${PEM_BEGIN.source})(?:(?:(?!-----)[^]){16,20000}(?=-----END)|(?:(?:\s|\\[nr]){0,20}[A-Za-z0-9+/=]{16,})+)`,
  'g',
);
/** One line of a key's body, seen without its markers, perhaps behind a line number or in a box. */
const BASE64_LINE = /(?<=^|[\s→│|:>])[A-Za-z0-9+/]{60,76}={0,2}(?=[ \t│]{0,200}\r?$)/gm;

/** Text without one of these holds nothing that the patterns would find. */
const HINT = new RegExp(
  [
    KEY_SHAPES,
    String.raw`(?:${SECRET_NAMES}|cookie|authorization|sig|signature)\\?["']?[ \t]{0,8}[:=]`,
    '(?:password|token|secret|key|bearer|-u|-user) |@|hooks[./]|-----BEGIN|(?<![a-z0-9+/])[a-z0-9+/]{60}',
  ].join('|'),
  'i',
);

const PLACEHOLDER = /^(?:[$<%{*…=:]|\[redacted|\.\.\.|x{3,}$|(?:true|false|null|none|nil|undefined)$)/i;
const TYPE_OR_PROSE = /^(?:str|string|text|bytes|any|unknown|required|optional|await|new|(?:the )?password|secret)$/i;
const CODE_REFERENCE = /^[!&]?[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)*[!?.:]?$/;
const ALWAYS_SECRET = /(?:passw(?:or)?d|passphrase|secret|_pwd|(?:api|access|secret|private)[_-]?key|key_base)$/i;
const SECRET_KEY =
  /(?:signing|encryption|master|auth|license|routing|account|client|relay|workspace|service)[_-]?key$/i;
const HARMLESS_KEY = /(?:PRIMARY|FOREIGN|PUBLIC|CACHE|SORT|PARTITION|STORAGE)_KEY$/;

/** Random base64 switches between capitals, small letters and digits far more often than words and paths do. */
function looksRandom(text: string): boolean {
  const runs = text.match(/[A-Z]+|[a-z]+|\d+/g)?.length ?? 0;
  return runs > text.length * 0.38 && /[A-Z]/.test(text) && /[a-z]/.test(text);
}

function looksGenerated(value: string): boolean {
  return value.length >= 8 && !/\s/.test(value) && ((/\d/.test(value) && /[a-z]/i.test(value)) || value.length >= 24);
}

interface Assignment {
  name: string;
  operator: string;
  value: string;
  quoted: boolean;
  /** The character after the value. */
  next: string;
}

function holdsSecret({ name, operator, value, quoted, next }: Assignment): boolean {
  if (PLACEHOLDER.test(value) || (!quoted && /[([]/.test(next))) return false;
  const variable = operator === '=' && /^[A-Z][A-Z0-9_]*$/.test(name) && !HARMLESS_KEY.test(name);
  const always = ALWAYS_SECRET.test(name);
  if (variable) return always || value.length >= 6;
  if (/key$/i.test(name) && !always && !SECRET_KEY.test(name)) return value.length >= 20 && looksRandom(value);
  if (quoted) return always || looksGenerated(value);
  if (!CODE_REFERENCE.test(value)) return always ? value.length >= 4 : looksGenerated(value);
  // A bare word: a password in a settings file ends its line, where code goes on with punctuation.
  const setting = /^(?:=|: )$/.test(operator) && /^[\r\n&]?$/.test(next) && /^[A-Za-z]+$/.test(value);
  return (always && setting && !TYPE_OR_PROSE.test(value)) || (value.length >= 20 && looksRandom(value));
}

function redactAssignments(text: string): string {
  let result = '';
  let copied = 0;
  let examined = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    const start = match.index + match[0].length;
    if (match.index < examined) continue;
    VALUE_HERE.lastIndex = start;
    const written = VALUE_HERE.exec(text)?.[0];
    if (!written) continue;
    const quote = /^\\?["']/.exec(written)?.[0] ?? '';
    const closing = quote && written.length > quote.length && written.endsWith(quote) ? quote : '';
    const value = written.slice(quote.length, written.length - closing.length);
    const operator = match[1] ?? '';
    const nameEnd = start - operator.length;
    const name = /[\w-]*$/.exec(text.slice(Math.max(0, nameEnd - 48), nameEnd))?.[0] ?? '';
    const end = start + written.length;
    // A quoted value may hold assignments of its own. A bare one is read once.
    if (!closing) examined = end;
    if (!holdsSecret({ name, operator, value, quoted: quote !== '', next: text.charAt(end) })) continue;
    result += `${text.slice(copied, start)}${quote}${REDACTED}${closing}`;
    copied = end;
    examined = end;
  }
  return result + text.slice(copied);
}

function redactOnce(text: string): string {
  const afterPrefix = `$1${REDACTED}`;
  const shaped = text
    .replace(PEM_BODY, afterPrefix)
    .replace(BASE64_LINE, (line) => (looksRandom(line) ? REDACTED : line))
    .replace(KEY, REDACTED)
    .replace(WEBHOOK, afterPrefix)
    .replace(URL_PASSWORD, afterPrefix)
    .replace(URL_TOKEN, afterPrefix)
    .replace(SIGNED_URL, afterPrefix)
    .replace(CURL_USER, afterPrefix)
    .replace(COOKIE, afterPrefix)
    .replace(HEADER, afterPrefix)
    .replace(BEARER, (all, scheme: string, value: string) => (looksGenerated(value) ? scheme + REDACTED : all))
    .replace(FLAG, (all, flag: string, quote: string, value: string) =>
      quote || looksGenerated(value) || /\d/.test(value) ? flag + quote + REDACTED : all,
    );
  return redactAssignments(shaped);
}

/** Replaces anything that looks like a secret with `[redacted]`. Redacting again changes nothing. */
export function redact(text: string): string {
  if (!HINT.test(text)) return text;
  const once = redactOnce(text);
  // Taking one secret out can uncover the edge of another that was run together with it.
  return once === text ? text : redactOnce(once);
}

/** `redact` for consecutive lines, which also takes out the short last line of a private key. */
export function redactLines(lines: readonly string[]): string[] {
  let inKey = false;
  return lines.map((line, index) => {
    const body = inKey || PEM_END.test(lines[index + 1] ?? '');
    const cleaned = body ? line.replace(/(?<=^|[\s→│|:>])[A-Za-z0-9+/]{2,76}={0,2}$/, REDACTED) : line;
    inKey = PEM_BEGIN.test(line) ? !PEM_END.test(line) : inKey && /[A-Za-z0-9+/]{40}$/.test(line);
    return redact(cleaned);
  });
}

/** Takes out secrets that are known by value, and so need have no telltale shape. */
export function hideKnown(text: string, secrets: readonly string[]): string {
  return secrets.reduce((hidden, secret) => hidden.replaceAll(secret, REDACTED), text);
}
