/** What a name says of its value. `sure`: any literal is a secret. `likely`: one that is no word. `maybe`: a random one. */
export type Suspicion = 'sure' | 'likely' | 'maybe';

/** Every suspect name holds one of these. */
export const NAME_HINT = /pass|pw|secret|token|key|cred|auth|psk|salt|pepper|sess|signature|pat\b/gi;

const SURE = /(?:passw(?:or)?d|passphrase|passcode|secret|apikey|(?:require|store|key|ssh|db)pass|masterauth)$|^psk$/;
/** Alone they are as often a test's result or a folder. */
const SHORT = /^(?:pass|pwd|pw)$/;
const LIKELY = /token$|^(?:credentials?|creds|auth|authkey|pat)$/;
const MAYBE = /key$|^(?:salt|pepper|signature|secrets|passwords|keys|tokens)$|^(?:php|j)sess/;
const SURE_KEY = /^(?:api|access|secret|private|preshared)$/;
const LIKELY_KEY =
  /^(?:signing|encryption|master|auth|license|routing|account|client|relay|workspace|service|app|admin|subscription|shared|hmac|jwt)$/;
const PLAIN_KEY = /^(?:primary|foreign|public|pub|cache|sort|partition|storage|idempotency|host|object)$/;
/** DB_PASSWORD_PROD is still a password. */
const VARIANT =
  /^(?:\d+|v|prod(?:uction)?|stag(?:e|ing)|dev|test|qa|uat|live|local|old|new|admin|root|ro|rw|primary|secondary|backup|replica|base|b|value|data|plain|raw|confirm(?:ation)?|eu|us)$/;
/** PASSWORD_FILE and secretName are only about one. */
const ABOUT =
  /^(?:file(?:name)?|path|dir|names?|ids?|ur[il]|endpoint|len(?:gth)?|min|max|size|count|limit|types?|kind|field|label|policy|regexp?|pattern|error|message|prompt|ref|arn|env|var|header|prefix|expir\w+|ttl|timeout|required|enabled|stdin|method|mode|provider|version|user(?:name)?|host|port|sock|algorithm|format|command|cmd|helper|scheme|fingerprint)$/;

function suspicionOfWord(word: string, before: string | undefined, shouted: boolean): Suspicion | undefined {
  if (SURE.test(word)) return 'sure';
  if (SHORT.test(word)) return before && (shouted || word !== 'pass') ? 'sure' : 'likely';
  if (word === 'key' && before) {
    if (PLAIN_KEY.test(before)) return undefined;
    if (SURE_KEY.test(before)) return 'sure';
    if (LIKELY_KEY.test(before) || shouted) return 'likely';
  }
  if (LIKELY.test(word)) return 'likely';
  return MAYBE.test(word) ? 'maybe' : undefined;
}

function wordsOf(name: string): string[] {
  return name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g)?.map((word) => word.toLowerCase()) ?? [];
}

export function suspicionOf(name: string): Suspicion | undefined {
  const words = wordsOf(name);
  const shouted = !/[a-z]/.test(name);
  let plain = true;
  for (let index = words.length - 1; index >= 0; index--) {
    const word = words[index] ?? '';
    const suspicion = suspicionOfWord(word, words[index - 1], shouted);
    if (suspicion) return plain ? suspicion : suspicion === 'sure' ? 'likely' : 'maybe';
    if (ABOUT.test(word)) return undefined;
    plain &&= VARIANT.test(word);
  }
  return undefined;
}
