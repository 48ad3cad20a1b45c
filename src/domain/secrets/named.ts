import { NAME_HINT, type Suspicion, suspicionOf } from './names.ts';
import { quoteTracker, safeLength } from './shell.ts';
import type { Stretch } from './stretch.ts';
import { isCode, isProse, isStandIn, looksChosen, looksLikeKey } from './values.ts';

const GAP = '[ \\t]{0,80}';
const QUOTE = String.raw`(?:\\?["'])?`;
const NAME_END = String.raw`${QUOTE}\]?`;

/** What may stand between a name and its value. The first that fits is taken. */
const LINKS = {
  /** `name: DB_PASSWORD` and then `value: x`, in YAML, JSON or XML. */
  pair: String.raw`${QUOTE}(?:,| \{|</\w{1,12}>)?\s{0,80}(?:<value>|<string>|${QUOTE}(?:[Pp]arameter)?[Vv]alue${QUOTE} ?[:=] ?|default {0,20}= )`,
  /** `password: string = "x"`, `password string = "x"` and `password[] = "x"`. */
  typed: String.raw`(?:\??: ?[\w&][\w&'.<>[\]|? ]{0,40}| [\w[\]]{1,20} |\[\d{0,4}\] ?)= ?(?=\w?["'])`,
  /** Its value is on the next line. */
  block: String.raw`: ?(?:[|>][+-]?)?\r?\n[ \t]{1,40}(?=\S{1,4096}(?<!:)\r?(?:\n|$))`,
  /** A comparison, a fallback or an argument. */
  operand: String.raw`${NAME_END}(?:\)? ?(?:[!=]==?|\|\||\?\?|or) ?|, ?|\()(?=["'])`,
  assigned: String.raw`${NAME_END}${GAP}(?:=>|:=|\?=|<-|:-|=(?!=)|:(?!:))${GAP}`,
  element: String.raw`"?(?: [^<>\n]{1,80})?>(?:<!\[CDATA\[)?(?=[^<\n]{1,400}(?:</|\]\]>))`,
  /** A flag, a column, a line of netrc, or a sentence. */
  beside: String.raw`${QUOTE}(?:${GAP}[|│]${GAP}| is:? |[ \t]{1,80})`,
};
type Link = keyof typeof LINKS;
const LINK_NAMES = Object.keys(LINKS) as Link[];
const LINK = new RegExp(LINK_NAMES.map((name) => `(${LINKS[name]})`).join('|'), 'y');

const NAME_REST = /[\w-]{0,64}/y;
const OPENING = /(?:[bru@]|\$(?='))?(\\?["']|`(?=[^\s`]{1,200}`[;,]))/y;
const QUOTED: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]|\\.){1,8192}(?="(?![\w"]))/y,
  "'": /[^'\n]{1,8192}(?='(?![\w']))/y,
  '\\"': /[^"\n]{1,8192}(?=\\"(?!\w))/y,
};
/** Up to a space, a quote, or the next setting of a list or a query. */
const BARE = /(?:(?![,;&?][\w .-]{1,40}[=:])[^\s"'`\\]){1,200}[\w+/=.-]*/y;
const ELEMENT_TEXT = /[^<\n]*?(?=\]\]>|<)/y;
/** The rest of a line in a settings file, if it is a few plain words. */
const PHRASE = /[^\s"'`\\(){}[\]=:,]{1,40}(?: [\p{L}\d][\p{L}\d!@#%^*_-]{0,40}){1,7}(?=\r?(?:\n|$))/uy;
/** A margin: indentation, a line number, a diff's sign or a list's dash. */
const MARGIN = /(?:^|\n)[\s\d→│|:>+⎿-]*[\w.-]*$/;
const NOT_A_PASSWORD =
  /^(?:str|string|text|bytes|any|unknown|object|bool(?:ean)?|int|number|required|optional|await|new|value|input|data|self|this|varchar|missing|invalid|empty|unset|set|hidden|async|function|void|never)$|pass(?:word|wd|phrase)?$|^(?:pwd?|secret|token|key)$/i;

interface Value {
  text: string;
  start: number;
  quoted: boolean;
}

function take(pattern: RegExp | undefined, text: string, at: number): string | undefined {
  if (!pattern) return undefined;
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Without what closes the brackets or the sentence around it. */
function bareAt(text: string, at: number): string {
  const run = take(BARE, text, at) ?? '';
  let end = run.length;
  const opened = /[([{]/.test(run);
  while (end > 0 && (opened ? ',;' : ',;)]}').includes(run.charAt(end - 1))) end--;
  return run.slice(0, end);
}

function valueAt(text: string, at: number, link: Link, closes: (at: number) => boolean): Value {
  if (link === 'element' || (link === 'pair' && text[at - 1] === '>')) {
    return { text: take(ELEMENT_TEXT, text, at) ?? '', start: at, quoted: true };
  }
  OPENING.lastIndex = at;
  const [opening = '', quote = ''] = OPENING.exec(text) ?? [];
  const start = at + opening.length;
  const doubtful = quote.length === 1 && closes(start - 1);
  const whole = doubtful ? undefined : take(QUOTED[quote], text, start);
  if (whole && whole === whole.trim()) return { text: whole, start, quoted: true };
  return { text: bareAt(text, start), start, quoted: quote !== '' && !doubtful };
}

interface Setting {
  name: string;
  suspicion: Suspicion;
  link: Link;
  /** The link as it is written. */
  operator: string;
  /** Nothing but a margin is before its name. */
  startsLine: boolean;
  endsLine: boolean;
}

function isSecret(
  { name, suspicion, link, operator, startsLine, endsLine }: Setting,
  { text, quoted }: Value,
): boolean {
  // "--- PASS: TestLogin2" is a test's result.
  if (isStandIn(text) || isProse(text) || (name === 'PASS' && operator === ': ')) return false;
  // A commit or a digest under the name "key" is hex too.
  if (suspicion === 'maybe') return text.length >= 20 && looksLikeKey(text) && (/[A-Z]/.test(text) || name.length > 4);
  if (looksLikeKey(text)) return true;
  // In `PASSWORD= make deploy` the value is empty.
  if (/^=[ \t]/.test(operator) && !quoted) return false;
  const sure = suspicion === 'sure';
  const flag = name.startsWith('-');
  if (flag && text.startsWith('-')) return false;
  const variable =
    (operator === '=' || link === 'pair' || (link === 'beside' && quoted && sure)) && /^[A-Z][A-Z\d_]*$/.test(name);
  if (variable && !text.endsWith('(')) return sure || (text.length >= 6 && !/^\d+$/.test(text));
  const chosen = looksChosen(text) && (sure || text.length >= 7) && (quoted || flag || !isCode(text));
  if (link === 'beside' && flag) return chosen || (sure && (quoted || !isProse(`${text} `)));
  if (link === 'beside' || link === 'operand' || link === 'block') return sure && chosen;
  if (chosen || !sure) return chosen;
  // `PASSWORD = "password"` and `"password": "Password"` name a field.
  if (quoted) return !NOT_A_PASSWORD.test(text) && !/^(?:[A-Z]+(?:_[A-Z]+)+|\w{0,40}[a-zA-Z]Key)$/.test(text);
  if (/^\d{4,}$/.test(text)) return true;
  // A bare word: in a settings file it ends its line, where code goes on with punctuation.
  const setting = flag || link === 'pair' || (endsLine && (startsLine || operator === '=' || operator === ': '));
  return setting && /^\p{L}[\p{Ll}-]{3,}$/u.test(text) && !NOT_A_PASSWORD.test(text);
}

/** Values that are secrets by the name that they are given and by how they look. */
export function* namedSecrets(text: string): Generator<Stretch> {
  const hints = new RegExp(NAME_HINT);
  const closes = quoteTracker(text);
  for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
    const nameEnd = hint.index + (take(NAME_REST, text, hint.index)?.length ?? 0);
    hints.lastIndex = nameEnd;
    LINK.lastIndex = nameEnd;
    const linked = LINK.exec(text);
    if (!linked) continue;
    let nameStart = hint.index;
    while (hint.index - nameStart < 48 && /[\w-]/.test(text.charAt(nameStart - 1))) nameStart--;
    const name = text.slice(nameStart, nameEnd).replace(/^-D/, '');
    const suspicion = suspicionOf(name);
    if (!suspicion) continue;

    const [operator] = linked;
    const link = LINK_NAMES.find((_, index) => linked[index + 1] !== undefined) ?? 'beside';
    const value = valueAt(text, nameEnd + operator.length, link, closes);
    if (!value.text) continue;
    const before = text.slice(Math.max(0, nameStart - 80), nameStart);
    const startsLine = MARGIN.test(before) && !/(?:self|this)\.$/.test(before);
    const inFile =
      suspicion === 'sure' && startsLine && !value.quoted && link === 'assigned' && /^\s|: /.test(operator);
    const phrase = inFile ? take(PHRASE, text, value.start) : undefined;
    if (phrase && !isProse(phrase) && !isStandIn(phrase) && !/\w\.\w|^[A-Z][a-z]+ [a-z ]+$/.test(phrase)) {
      yield [value.start, value.start + phrase.length];
      continue;
    }

    const written = value.start + value.text.length;
    const end = value.start + safeLength(value.text, text.slice(written, written + 80));
    if (!value.quoted) value.text = text.slice(value.start, end);
    const endsLine =
      /^(?:\r?(?:\n|$)|&|;[\w ]{1,40}=| {1,8}#)/.test(text.slice(end, end + 44)) ||
      (operator === '=' && /[; "']/.test(text.charAt(end)));
    const secret = isSecret({ name, suspicion, link, operator, startsLine, endsLine }, value);
    if (secret) yield [value.start, end];
    // A short value may hold a setting of its own. A long bare one is read only once, which keeps the time linear.
    if (secret) hints.lastIndex = Math.max(nameEnd, end);
    else if (written - value.start > 100 && !value.quoted) hints.lastIndex = written;
  }
}
