/** Random base64 switches between capitals, small letters and digits far more often than words and paths do. */
export function looksRandom(text: string): boolean {
  const runs = text.match(/[A-Z]+|[a-z]+|\d+/g)?.length ?? 0;
  return runs > text.length * 0.38 && /[A-Z]/.test(text) && /[a-z]/.test(text);
}

/** "isApiKeyProvider" and "CachedX509Token" switch case as often, but are nearly all words. */
function isWords(text: string): boolean {
  const inWords =
    text
      .match(/[A-Z]?[a-z]{2,}/g)
      ?.filter((word) => /[aeiouy]/i.test(word))
      .join('').length ?? 0;
  return inWords > text.replace(/[\W_]/g, '').length * 0.7;
}

/** Too random to be a name or a word: base64, hex, or one case with digits all through it. */
export function looksLikeKey(text: string): boolean {
  if (text.length < 16 || !/^[\w+/=.~:-]+$/.test(text) || isWords(text)) return false;
  return looksRandom(text) || (text.match(/\d[a-z]/gi)?.length ?? 0) >= 3;
}

/** What people choose when asked for a password: letters with a digit or a sign. */
export function looksChosen(text: string): boolean {
  if (text.length < 6 || /\s/.test(text) || !/[a-z]/i.test(text)) return false;
  return /\d|\w[!@#%^&*]/.test(text) && !/^(?:sha|md|utf|base|u?int|ed|[rhe]s|aes|oauth|x)-?\d+\W*$/i.test(text);
}

const STAND_IN = /^(?:\$[{(]|\{[{\w]*\}|\{\{|#\{|<|%[\w(]{1,40}[%)]|%[sdv]$|\*{3}|[…•]|\.\.\.|\[redacted|x{3,}$)/i;
/** "$TOKEN", "$1" and "$user->password", but not "$ecret99" or "$2b$10$…". */
const VARIABLE = /^\$(?:(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*\d?|\d)(?:$|[-[./:(\s])|$)/;
const COLOUR_OR_PATTERN = /^#[\da-fA-F]{6}$|\[\^|\[a-z|\\[wds][*+]|\(\?:/;
const KEYWORD = /^(?:true|false|null|none|nil|undefined|yes|no|on|off)$/i;
const PLACE = /^(?:[.~]{0,2}\/[\w.-]|[a-z]{2,10}:\/\/|[au]rn:)/;

/** It says where the secret is, or that there is none. */
export function isStandIn(value: string): boolean {
  if (STAND_IN.test(value) || VARIABLE.test(value) || KEYWORD.test(value) || !/[\p{L}\d]/u.test(value)) return true;
  if (COLOUR_OR_PATTERN.test(value)) return true;
  return PLACE.test(value) && !(value.startsWith('/') && value.length >= 20 && looksRandom(value));
}

const PROSE =
  /(?:^|\s)(?:the|an?|is|are|was|be|of|to|for|in|on|or|and|not?|if|as|with|must|your|this|that|new|await|invalid|enter|required)(?:\s|$)|pass(?:word|phrase)|secret|token|\bkey\b/i;

/** "must be 8 characters" or "Enter password", as against "correct horse battery". */
export function isProse(value: string): boolean {
  return /\s/.test(value) && (PROSE.test(value) || / --?\w/.test(value));
}

const NAME = String.raw`[A-Za-z_$][\w$]*`;
/** "config.db.password", "&self.key", "hash(input)" or "Option<String>". */
const EXPRESSION = new RegExp(
  String.raw`^[!&*@:(\[{.+-]{0,3}(${NAME}(?:(?:[?!]?\.|::|->?)${NAME})*)(?:[!?.:-]{0,2}$|\??\.?[(\[<](?![^)\]]*[)\]][\w!@#]))`,
);

export function isCode(value: string): boolean {
  if (/^[([{]|^\/[\^([\\]|^[=:>]/.test(value)) return true;
  const [whole, name] = EXPRESSION.exec(value) ?? [];
  if (!whole || !name) return false;
  if (/\d[A-Z][a-z]{3}/.test(name) && isWords(name)) return true;
  if (looksLikeKey(name) || (/\d/.test(name) && looksRandom(name) && !isWords(name))) return false;
  // "hunter2" and "Summer2024!" are passwords, while "args.key2", "sha256(x)" and "base64Key" are code.
  return (
    !/\d/.test(name) ||
    /[.:>([]/.test(whole) ||
    /key|token|secret|passw(?:or)?d$/i.test(name.replace(/^[a-z]*\d{2,}$/i, ''))
  );
}
