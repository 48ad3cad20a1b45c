import { matchesOf, type Rule, type Stretch } from './stretch.ts';
import { isProse, isStandIn, looksChosen, looksLikeKey, looksRandom } from './values.ts';

// Every pattern here is anchored at a token's start or bounded, so that the time taken is linear in the text.

/** The start of a token, also straight after an escaped newline, a colour code or a percent escape. */
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|\dm|%[0-9A-F]{2})`;

/** Keys that announce themselves by a prefix. */
const KEY_SHAPES = [
  String.raw`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{8,}`,
  String.raw`sk-[\w-]{0,40}?(?:[A-Za-z0-9]{16}|\d{6})[\w-]*`,
  String.raw`(?<![a-z]_)(?:rk|at|nt|ot|sk)_live_[\w-]{4,}`,
  String.raw`br_[A-Za-z0-9]{16}[\w-]*`,
  String.raw`(?:gh[pousr]|[rs]k_test|npm|hf|gsk|r8|whsec|shp(?:at|ca|pa|ss)|sbp|sb_secret|do[opr]_v1|lin_api|ntn|cf[au]t|glsa|vc[piark]|nfp|sntry[su])_[A-Za-z0-9]{16}[\w-]*`,
  String.raw`(?:github_pat_|dckr_pat_|glpat-|glrt-|pypi-AgE|GOCSPX-|AIza|tskey-|AGE-SECRET-KEY-|figd_|PMAK-|ATATT3|pscale_(?:pw|tkn)_)[\w-]{16,}`,
  String.raw`(?:glc_|ops_)ey[\w+/=]{16,}`,
  String.raw`(?:xox[a-z]|xapp)-[\w-]{10,}`,
  String.raw`(?:xai-|pplx-|dapi(?=[a-f\d]{32}))[A-Za-z0-9]{20}[\w-]*`,
  String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}[\w-]*`,
  String.raw`(?:ya29|hv[sbr]|SG)\.[\w-]{16}[\w.-]*`,
  // A JWT's header alone is enough, since a screen may have wrapped the rest.
  String.raw`eyJ(?:hbGci|0eXAi|raWQi|[\w-]{8,400}\.eyJ)[\w.-]*`,
  // A private key in base64 once more, as kubeconfig holds it.
  String.raw`LS0tLS1CRUdJTiB(?:SU0Eg|FQyBQ|QUklW|PUEVO)[\w+/=]*`,
].join('|');

export const PEM_BEGIN = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
export const PEM_END = /-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
const PEM_BREAK = String.raw`(?:\s|\\[nr]){0,40}`;
/** Only its headers and base64, so that a command between the two markers is not taken for a key. */
const PEM_BODY = new RegExp(
  String.raw`${PEM_BEGIN.source}((?:${PEM_BREAK}(?:Proc-Type|DEK-Info): [\w,-]{1,80}){0,2}(?:${PEM_BREAK}[A-Za-z0-9+/=]{16,})+(?:(?:${PEM_BREAK}(?:[A-Za-z0-9+/]{4}){0,3}[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})?(?:${PEM_BREAK}=[\w+/]{4})?${PEM_BREAK}(?=-----END))?)`,
  'g',
);

const isLiteral = (value: string): boolean => !isStandIn(value);
const isGenerated = (value: string): boolean => looksChosen(value) || value.length >= 24;

/** One argument, in quotes or not. */
const ARGUMENT = String.raw`["']?((?<=")[^\s"][^"\n]{0,200}(?="(?!\w))|(?<=')[^\s'][^'\n]{0,200}(?='(?!\w))|[^\s"'-][^\s"']{0,200})`;

/** A short flag means a password only to some programs: `-p` is as often a port. */
function argumentOf(programs: string, flag: string): Rule {
  const pattern = String.raw`\b(?:${programs})(?: [^\s;&|]{1,120}){0,12}? ${flag}${ARGUMENT}`;
  return [new RegExp(pattern, 'g'), (value) => isLiteral(value) && !isProse(value)];
}

const IS_BASE64 = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[A-Za-z0-9+/]/.test(String.fromCharCode(code))),
);

/** It looks at about one character in ten, where a pattern would start again at each. */
function hasBase64Run(text: string, length: number): boolean {
  for (let start = 0; start + length <= text.length; ) {
    let at = start + length - 1;
    while (at >= start && IS_BASE64[text.charCodeAt(at)]) at--;
    if (at < start) return true;
    start = at + 1;
  }
  return false;
}

/** Each list is tried only on text that holds its hint. */
const RULES: [hint: Pick<RegExp, 'test'>, rules: Rule[]][] = [
  [new RegExp(KEY_SHAPES), [[new RegExp(`${START}(?:${KEY_SHAPES})`, 'g')]]],
  [
    { test: (text) => hasBase64Run(text, 60) },
    // One line of a key's body, seen without its markers, perhaps behind a line number or in a box.
    [[/(?<=^|[\s→│|:>])[A-Za-z0-9+/]{60,76}={0,2}(?=[ \t│]{0,200}\r?$)/gm, looksRandom]],
  ],
  [
    /@/,
    [
      [/:\/\/[^\s:/@]{0,200}:(?![[{<]|\d{1,5}[?#"',])([^\s/"]{1,400})(?=@)/g, isLiteral],
      [
        /\b(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?):\/\/\w{0,80}:(?!\d{1,5}\/)([^\s"@]{1,200})(?=@)/g,
        isLiteral,
      ],
      [/:\/\/([\w-]{20,400})(?=@)/g],
      // Go's MySQL driver, and Oracle's "user/password@host".
      [/\w:([^\s:"']{1,200})(?=@(?:tcp|unix)\()/g, isLiteral],
      [/(?:oracle:thin:|\b(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,40}\/([^\s@]{1,200})(?=@)/g, isLiteral],
    ],
  ],
  [
    /:\/\/|hooks[./]|sig(?:nature)?=/i,
    [
      [
        /(?:hooks\.slack\.com\/(?:services|workflows|triggers|commands|actions)\/|\/api\/webhooks\/(?=\d{8}))([\w/-]+)/g,
      ],
      [/api\.telegram\.org\/bot(\d+:[\w-]+)/g],
      [/[?&](?:sig|signature|x-amz-signature|x-goog-signature)=([\w%.+/=-]{16,})/gi],
    ],
  ],
  [
    /authorization|bearer /i,
    [
      [/authorization\\?["']?\]?(?: ?[:=]|,) ?\\?["']?(?:bearer|basic|token|bot|apikey) ([\w.~+/=-]{4,})/gi],
      [/authorization\\?["']?: ?\\?["']?([\w.~+/=-]{16,})/gi, looksLikeKey],
      [/\bbearer ([\w.~+/=-]{12,})/gi, isGenerated],
    ],
  ],
  [
    /identified |password|login /i,
    [
      [/\bidentified (?:with \w{1,40} )?by (?:password )?["']([^\s"'][^"'\n]{0,200})(?=["'](?!\w))/gi, isLiteral],
      [/\bIDENTIFIED BY (?!PASSWORD|RANDOM)([\w#$]{1,200})/g, isLiteral],
      [
        /\b(?:user|role|login|with|encrypted|set)\b[^\n;]{0,80}? password(?: for \S{1,80} =)? ?\(?'([^\s'][^'\n]{0,200})(?='(?!\w))/gi,
        isLiteral,
      ],
      // netrc, on one line or on several.
      [/(?:\bmachine \S{1,200}|\bdefault)\s{1,20}login \S{1,200}\s{1,20}password (\S{1,200})/g, isLiteral],
      [/^[ \t]{0,20}password[ \t]{1,20}(?!string\b)([^\s=:]{4,200})$(?<=login \S{1,200}\s{1,20}.{1,240})/gm, isLiteral],
    ],
  ],
  [
    /login|auth|SecureString|rabbitmqctl/i,
    [
      // A user and a password as two arguments: `login("ann", "x")` and `auth=("ann", "x")`.
      [/(?:login|auth)=?\(["'][\w.@-]{1,80}["'], ?["']([^\s"']{1,200})/gi, looksChosen],
      [/ConvertTo-SecureString (?:-String )?["']([^\s"']{1,200})/g, isLiteral],
      [/(?:\bvault login|rabbitmqctl (?:add_user|change_password) \S{1,80}) ["']?(?!-)([^\s"']{1,200})/g, isLiteral],
    ],
  ],
  // A line of .pgpass.
  [/:[56]432:/, [[/[\w*]:[56]432:[\w*-]{1,64}:[\w*-]{1,64}:(\S{1,200})/g, isLiteral]]],
  [
    / -[a-zA-Z-]/,
    [
      [/(?:^|\s)(?:-u|--user|--proxy-user|--auth)[ =]["']?[\w.@-]{1,80}:(?!\d{1,6}\b|\/\/)([^\s"']{6,})/g, isLiteral],
      argumentOf('mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?', '-p'),
      argumentOf('sshpass(?= -p)', '-p ?'),
      argumentOf('(?:docker|podman|helm registry|az|oc|cf) login|mongo(?:sh|dump|restore|export|import)?', '-p '),
      argumentOf('redis-cli|valkey-cli', '(?:-a|--pass) '),
      argumentOf('sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool', '-P '),
      argumentOf('ldap(?:search|add|modify|delete|whoami)', '-w '),
      argumentOf('openssl', '(?:-k |-pass(?:in|out|word)? pass:)'),
      argumentOf('snmp(?:walk|get|set)', '-[AX] '),
      argumentOf('lftp', String.raw`-u [\w.@-]{1,80},`),
      argumentOf('ssh-keygen', '-N '),
      argumentOf('smbclient', String.raw`-U [\w./\\-]{1,80}%`),
      argumentOf('gh secret set', '(?:-b|--body) '),
      [/\bhtpasswd -\w{0,4}b\w{0,4} \S{1,200} [\w.@-]{1,80} ["']?([^\s"']{1,200})/g, isLiteral],
    ],
  ],
  [
    /\| ?(?:sudo|chpasswd|docker|podman)/,
    [
      [
        /\becho (?:-n )?["']?(?:\w{1,40}:)?([^\s"'|]{1,200})(?=["']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|\w{6} login))/g,
        isLiteral,
      ],
    ],
  ],
];

/** They may run over several lines, and can hold nothing that a shell would run. */
export function privateKeys(text: string): Iterable<Stretch> {
  return text.includes('-----BEGIN') ? matchesOf(text, [PEM_BODY]) : [];
}

/** Each value on its own, since the semicolon between two may as well start a command. */
function* cookies(text: string): Generator<Stretch> {
  const header = /(?:\bcookie["']?: ?|--cookie )["']?([\w.-]{1,80}=[^\s;"']+(?:; ?[\w.-]{1,80}=[^\s;"']+){0,50})/gi;
  for (const [start, end] of matchesOf(text, [header])) {
    for (const [from, to] of matchesOf(text.slice(start, end), [/=([^;]+)/g, isLiteral]))
      yield [start + from, start + to];
  }
}

/** Every entry of a Kubernetes Secret, whatever its name. kubectl prints `data` before `kind`. */
function* kubernetesEntries(text: string): Generator<Stretch> {
  const block = /(?:\bdata|stringData)"?: ?\{?((?:\r?\n[ \t]{2,40}"?[\w.-]{1,250}"?: \S+(?=\r?\n|$))+)/g;
  let offset = 0;
  for (const document of text.split(/^(?=---$)/m)) {
    for (const [start, end] of /kind"?: "?Secret\b/.test(document) ? matchesOf(document, [block]) : []) {
      for (const [from, to] of matchesOf(document.slice(start, end), [/: ["']?([^\s"',]+)/g, isLiteral])) {
        yield [offset + start + from, offset + start + to];
      }
    }
    offset += document.length;
  }
}

/** Secrets that are known by their own shape, or by the place where they stand. */
export function* shapedSecrets(text: string): Generator<Stretch> {
  for (const [hint, rules] of RULES) {
    if (hint.test(text)) for (const rule of rules) yield* matchesOf(text, rule);
  }
  if (/cookie/i.test(text)) yield* cookies(text);
  if (text.includes('Secret')) yield* kubernetesEntries(text);
}
