// Finds secrets by their shape (a vendor's prefix, a key block) or by what introduces them (`password=`).
//
// Input may be tens of megabytes of anything, so every finder is linear: a value is judged by its first few
// characters, and read to its end only if the search then resumes from there. Open-ended repeats are written
// `x{20}x*`, over one character class, because V8 keeps a backtracking entry for each step of `x{20,}` or `(a|b)*`.

export const REDACTED = "[redacted]";
const JUDGED_LENGTH = 64;
const MAX_PASSES = 6;

type TextRange = { start: number; end: number };
type AssignedValue = { text: string; quoted: boolean; next: string };
type SecretTest = (value: AssignedValue, lead: RegExpExecArray) => boolean;

/** Replaces each secret's value with `[redacted]`. Redacting the result again changes nothing. */
export function redactSecrets(text: string): { text: string; found: number } {
  if (!HINT.test(text)) return { text, found: 0 };
  let current = text;
  let found = 0;
  // Taking one secret out can expose another that was glued to it.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = findSecrets(current);
    if (spans.length === 0) return { text: current, found };
    current = blankOut(current, spans);
    found += spans.length;
  }
  // Only text built to hide secrets inside one another is still yielding them.
  return { text: REDACTED, found };
}

export function masked(text: string): string {
  return redactSecrets(text).text;
}

/** Whether a value is a secret in view of its label, as a relation's other end or a property's value may be. */
export function isSecretUnder(label: string, value: string): boolean {
  if (!LABEL.test(label)) return false;
  const lead = `${label.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ").replace(/ is$/, "")} is `;
  return masked(lead + value) === lead + REDACTED && value !== REDACTED;
}

/** JSON data with every text in it masked. What holds no secret is not copied. */
export function maskedData<T>(data: T, label = ""): T {
  if (typeof data === "string") return (isSecretUnder(label, data) ? REDACTED : masked(data)) as T;
  if (typeof data !== "object" || data === null) return data;
  let copy: T | undefined;
  for (const key in data) {
    const value = maskedData(data[key], key);
    if (Object.is(value, data[key])) continue;
    copy ??= (Array.isArray(data) ? [...data] : { ...data }) as T;
    copy[key] = value;
  }
  return copy ?? data;
}

export function redactedNotice(found: number): string {
  const secrets = `${found} ${found === 1 ? "secret" : "secrets"}`;
  return `${secrets} redacted before storing. To keep one for scripts to use, the owner runs \`cairn secret set\`.`;
}

/** For text that had to be stored exactly. */
export function exposedNotice(what: string): string {
  return `${what} with a key or password went in as given. Reads mask it, and \`cairn tidy --kinds secret\` lists it. Scripts should get theirs from \`cairn secret set\`.`;
}

/** In text order, with overlapping finds joined. */
function findSecrets(text: string): TextRange[] {
  const spans = [
    ...privateKeys(text),
    ...vendorTokens(text),
    ...DELIMITED.flatMap((pattern) => [...delimitedSecrets(text, pattern)]),
    ...valuesAfter(text, ASSIGNMENT, isAssignedSecret),
    ...valuesAfter(text, FLAG, isFlagSecret),
    ...valuesAfter(text, AUTHORIZATION, isCredential),
    ...valuesAfter(text, BEARER, ({ text: value }) => value.length >= 16 && looksGenerated(value)),
    ...valuesAfter(text, SQL_PASSWORD, ({ quoted }) => quoted),
    ...valuesAfter(text, SENTENCE, isSpokenSecret),
    ...valuesAfter(text, FOREIGN_SENTENCE, isForeignSecret),
    ...valuesAfter(text, JOINED_OPTION, ({ text: value }) => !PORTS.test(value)),
    ...valuesAfter(text, SPACED_OPTION, isOptionSecret),
  ].sort((a, b) => a.start - b.start);

  const joined: TextRange[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else joined.push(span);
  }
  return joined;
}

function blankOut(text: string, spans: TextRange[]): string {
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.end)].join(REDACTED);
}

// A long run is matched by `xx*`, never `x+`. In a process with much compiled code V8 stops optimising patterns, and
// `x+` then takes stack for each character.

// Secrets known by their shape

const TOKEN_FORMATS = [
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z2-7]{16}\b/, // AWS key id
  /ABSK[A-Za-z0-9+/]{100}[\w+/=]*/, // Amazon Bedrock
  /gh[pousr]_\w{36}|github_pat_\w{40}/, // GitHub
  /gl(?:pat|ptt|rt|dt|ft|cbt|imt|oas|soat|ffct|agent)-[\w-]{20}/, // GitLab
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32}|sk-[A-Za-z0-9]{32}/, // Anthropic, OpenAI and those that follow it
  /(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{32}/, // Hugging Face, Groq, Replicate, xAI, Perplexity
  /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30}/, // Google
  /(?:xoxe\.)?xox[abeoprs]-\d[\w-]{15}|xapp-\d-[\w-]{20}/, // Slack
  /[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}/, // Stripe
  /npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50}|rubygems_[a-f0-9]{48}|dckr_pat_[\w-]{27}/, // Package registries
  /SG\.[\w-]{22}\.[\w-]{43}|SK[a-f0-9]{32}\b/, // SendGrid, Twilio
  /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}|sq0(?:atp|csp)-[\w-]{22}/, // Shopify, Square
  /do[opr]_v1_[a-f0-9]{64}|dapi[a-f0-9]{32}|hv[sb]\.[\w-]{60}/, // DigitalOcean, Databricks, Vault
  /lin_api_\w{40}|ntn_\d{11}\w{35}|ATATT3[\w=-]{100}[\w=-]*|sntryu_[a-f0-9]{64}/, // Linear, Notion, Atlassian, Sentry
  /(?:bot)?\d{8,12}:AA[\w-]{33}/, // Telegram
  /AGE-SECRET-KEY-1[A-Z0-9]{58}/, // age
];
// A token starts a word or follows an escaped line break. It runs on through any dotted parts.
const TOKEN = new RegExp(
  `(?:\\b|(?<=\\\\[nrt]))(?:${TOKEN_FORMATS.map(({ source }) => source).join("|")})[\\w-]*(?:\\.[\\w-]{9}[\\w-]*){0,4}`,
  "g",
);
const JWT = /(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8}[\w-]*\.[\w-]*\.[\w-][\w-]*(?:\.[\w-]{9}[\w-]*){0,2}/g;

function* vendorTokens(text: string): Generator<TextRange> {
  for (const pattern of [TOKEN, JWT]) {
    for (const match of text.matchAll(pattern)) yield { start: match.index, end: match.index + match[0].length };
  }
}

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_MATERIAL = /[A-Za-z0-9+/]{24}/;
const KEY_LINE = /(?:\s|\\[nr]){0,40}(?:[A-Za-z0-9+/]{24}[A-Za-z0-9+/=]*|(?:Proc-Type|DEK-Info): [\w,-]*)/y;

function* privateKeys(text: string): Generator<TextRange> {
  for (const { index: start, 0: header } of text.matchAll(KEY_HEADER)) {
    const body = start + header.length;
    const dashes = text.indexOf("-----", body);
    const footer = dashes < 0 ? null : matchAt(KEY_FOOTER, text, dashes);
    if (footer) {
      if (KEY_MATERIAL.test(text.slice(body, dashes))) yield { start, end: dashes + footer[0].length };
      continue;
    }
    // A paste that was cut short has no footer.
    let end = body;
    while (matchAt(KEY_LINE, text, end)) end = KEY_LINE.lastIndex;
    if (end > body) yield { start, end };
  }
}

// Secrets known by what surrounds them. In each pattern the first group leads up to the secret, and the second is it.

const DELIMITED = [
  /(:\/\/[^\s/:"<>[\]]*:)(?!\d{1,5}[?#,])([^\s/"<>][^\s/"<>]*)@/g, // scheme://user:password@host
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/)([\w/]{30}[\w/]*)/g,
  /(discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/)([\w-]{30}[\w-]*)/g,
  /([?&](?:sig|X-Amz-Signature|X-Goog-Signature)=)([\w%+/=-]{20}[\w%+/=-]*)/g, // signed links
  /(\bcurl [^\n]{0,200}?(?<= )(?:-u|--user)[ =]["']?[\w.@-]{1,64}:)([^\s"'][^\s"']*)/g,
  /(\b(?:smbclient|rpcclient) [^\n]{0,200}?(?<= )-U ?["']?[\w.@\\/-]{1,64}%)([^\s"'][^\s"']*)/g,
  /(\b(?:sqlplus|expdp|impdp) (?:-\w{1,9} ){0,3}\w{1,64}\/)([^\s@][^\s@]*)/g,
  /( -pass(?:in|out|word)? pass:)([^\s"'][^\s"']*)/g, // openssl
  /(<(?:password|passphrase|secret|api_?key)>)([^\s<][^\s<]*)<\//gi,
];

function* delimitedSecrets(text: string, pattern: RegExp): Generator<TextRange> {
  for (const { index, 1: lead = "", 2: secret = "" } of text.matchAll(pattern)) {
    if (!isPlaceholder(secret)) yield { start: index + lead.length, end: index + lead.length + secret.length };
  }
}

// Secrets known by what introduces them

const FOREIGN_PASSWORD =
  "passwort|kennwort|mot[ _]de[ _]passe|contrase[ñn]a|(?<![a-z])senha|palavra-passe|wachtwoord|l[öo]senord|passord|" +
  "adgangskode|salasana|has[łl]o|jelsz[óo]|[şs]ifre(?:si|m)?|kata sandi|mật khẩu|пароль|κωδικός πρόσβασης|" +
  "密码|密碼|口令|パスワード|비밀번호|كلمة (?:المرور|السر)|סיסמה|पासवर्ड|รหัสผ่าน";
/** These also mean "word", "key" or "motto", so a plain word after one is no password. */
const LOOSE_PASSWORD = "\\b(?:parola|clave|heslo|mdp)";
const PASSWORD_NAME = `pass(?:word|wd|phrase|code)|pwd|(?<=[_.-])pass|${FOREIGN_PASSWORD}`;
const NAMES_PASSWORD = new RegExp(`pass(?!\\w)|password|pwd|${FOREIGN_PASSWORD}`, "i");
const KEY_KIND = "api|secret|access|private|account|signing|encryption|master|auth|license";
const KEY_NAME = `secret|token|(?:${KEY_KIND})[ _-]?key(?:_base)?|(?<=[A-Z]_)key(?==)`;
const NAME = `(?:(?<password>${PASSWORD_NAME})|${KEY_NAME})`;

const ASSIGNMENT = new RegExp(
  `${NAME}(?:\\\\?["']\\]?|\\*\\*)?(?<sign>[ \\t]{0,40}(?:=>|:=|=(?!=)|:(?!:)(?:\\*\\*(?= ))?)[ \\t]{0,40})`,
  "gi",
);
const FLAG = new RegExp(`(?<![\\w-])--(?!no-|ask-)(?:[a-z]{1,20}-){0,3}${NAME}(?:=| (?!-))`, "gi");
const AUTHORIZATION =
  /authorization(?:\\?["']\]?)? {0,4}[:=] {0,4}(?:\\?["'`])?(?<scheme>(?:bearer|basic|token|bot|apikey|negotiate) )?/gi;
const BEARER = /\bbearer /gi;
const SQL_PASSWORD = /\b(?:IDENTIFIED BY|PASSWORD) (?=')/g;
const SENTENCE =
  /\b(?:(?<password>password|passphrase|passcode|pin(?: code| number)?)|secret|token|(?:api|access|secret|license) key)(?: (?:for|to|on|of)(?: [\w.@'-]{1,40}){1,4}?)?(?: is| was|['’]s| to)(?: now| still| set to| changed to)?:? {1,4}/gi;

const FOREIGN_OF = "für|f[öo]r|vo[nmr]|voor|van|zu[mr]?|pour|d[aeiou]|de[lrs]|della|para|per|till?|dla|pro|от|для|к";
const FOREIGN_IS = "ist|lautet|war|est|es|era|é|è|is|är|er|on|to|jest|je|adalah|là|это|είναι|هي|היא|[-–—]";
const FOREIGN_SENTENCE = new RegExp(
  `(?:${FOREIGN_PASSWORD}|${LOOSE_PASSWORD}|password(?= (?:è|di|del|della|per) ))` +
    `(?: (?:${FOREIGN_OF})(?: [^\\s:=]{1,40}){1,4}?)?` +
    `(?: (?:${FOREIGN_IS})(?: ?:)? |\\s?[:=：]|是|为|為|は|는|คือ)[ \\u00a0]{0,4}`,
  "gi",
);

// Programs that take a password as a short option: straight after the letter, or as the next word.
const ARGUMENTS =
  "(?:\\.exe)?(?:(?: {1,4}(?:\\\\\\n\\s{0,16})?(?!(?:the|an?|and|with|its) )[^\\s|;&]{1,120}){0,12}?) {1,4}(?:\\\\\\n\\s{0,16})?";
const JOINED_OPTION = new RegExp(
  `\\b(?:mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|sshpass|7z[az]?|(?:un)?rar)${ARGUMENTS}-p(?!(?:ort|assword)\\b)(?=[^\\s,.)\`])`,
  "g",
);
const SPACED_OPTION = new RegExp(
  `\\b(?:${[
    ["sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|(?:docker|podman|az|oc|registry) login", "p"],
    ["sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool", "P"],
    ["(?:redis|valkey)-cli", "a"],
    ["ldap[a-z]{3,6}", "w"],
  ]
    .map(([programs, letter]) => `(?:${programs})${ARGUMENTS}-${letter}`)
    .join("|")}) (?!-)`,
  "g",
);
const PORTS = /^(?:[\d.]+:)?\d+:\d+$/;

const LABEL = new RegExp(`pass|pwd|secret|token|key|(?<![a-z])pin|${FOREIGN_PASSWORD}|${LOOSE_PASSWORD}`, "i");
/** Every secret above has one of these in or before it. Most texts have none, and cost only this one search. */
const HINT = new RegExp(
  `${LABEL.source}|[\\w-]{20}|eyJ|://|bearer|authorization|identified|sqlplus|pdp | -[puaw]| --user`,
  "i",
);

const OPENING_QUOTE = /\\"|["'`“‘„«「]/y;
const CLOSING_QUOTES: Record<string, RegExp> = {
  '\\"': /\\"|\n/g,
  '"': /(?<!(?<!\\)\\)"|\n/g,
  "'": /(?<!\\)'|\n/g,
  "`": /[`\n]/g,
  "“": /[“”\n]/g,
  "‘": /[‘’\n]/g,
  "„": /[“”\n]/g,
  "«": /[»\n]/g,
  "「": /[」\n]/g,
};
// White space, a closing quote or tag, an escaped line break, the next field of a query or connection string, or
// more of a sentence in a script that has no spaces.
const BARE_END =
  /\s|(?<=[!-~])[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]|["'`](?!\w)|<\/|\\["nr]|[&;,][A-Za-z][\w ]{0,30}=|$/g;
const TRAILING_PUNCTUATION = /[.,;:?)\]}]{1,4}$/;

/** The quoted or bare values that follow `lead` and that `judge` takes for secrets. */
function* valuesAfter(text: string, lead: RegExp, judge: SecretTest): Generator<TextRange> {
  let position = 0;
  for (let match = matchAt(lead, text, 0); match; match = matchAt(lead, text, position)) {
    position = match.index + match[0].length;
    const quote = matchAt(OPENING_QUOTE, text, position)?.[0] ?? "";
    const start = position + quote.length;
    const closer = CLOSING_QUOTES[quote];
    const closing = closer && matchAt(closer, text, start);
    const quotedEnd = closing && closing[0] !== "\n" ? closing.index : undefined;

    const head = text.slice(start, Math.min(start + JUDGED_LENGTH, quotedEnd ?? text.length));
    const value = quotedEnd === undefined ? head.slice(0, bareEnd(head, 0)) : head;
    if (isPlaceholder(value)) continue;
    const next = text.charAt(start + value.length);
    if (!judge({ text: value, quoted: quotedEnd !== undefined, next }, match)) continue;

    position = quotedEnd ?? bareEnd(text, start);
    if (position > start) yield { start, end: position };
  }
}

function bareEnd(text: string, start: number): number {
  const end = matchAt(BARE_END, text, start)?.index ?? text.length;
  return end - (TRAILING_PUNCTUATION.exec(text.slice(Math.max(start, end - 4), end))?.[0].length ?? 0);
}

function isAssignedSecret(value: AssignedValue, lead: RegExpExecArray): boolean {
  const { text, quoted, next } = value;
  const { password, sign = "" } = lead.groups ?? {};
  const isVariable = sign === "=" && /^[A-Z_]+=$/.test(lead[0]);
  if (isVariable && password && looksChosen(text)) return true;
  // `"password: " + typed`: the quote ends a string, and what follows it is code.
  if (quoted ? /^(?:\s|[,;)+]\s|[)}][,;]?$)/.test(text) : CODE.test(text + next)) return false;
  // `PRIMARY_KEY=id` and `cache_key=user1` are far more common than keys that are secret.
  if (/^key/i.test(lead[0])) return text.length >= 16 && looksGenerated(text);

  if (sign.includes(":") && hasProseLabel(lead)) {
    const isFolder = /^pwd/i.test(lead[0]) && text.includes("/");
    if (password && !isFolder ? TERM_IN_WORDS.test(text) : readsAsWords(text)) return false;
  }
  if (!password) return looksGenerated(text) || (isVariable && text.length >= 6 && /[a-z]/.test(text));
  if (isVariable || (looksChosen(text) && !UNSPACED.test(text))) return true;
  // What is left is plain words: a label, a type, a variable, the rest of a sentence, or a weak password.
  if (NAMES_PASSWORD.test(text) || UNSPACED.test(text) || (sign !== "=" && STATE.test(text))) return false;
  if (quoted) return true;
  if (text.length < 4 || /[A-Z_]/.test(text.slice(1))) return false;
  if (sign === "=") return next !== "," && next !== ")";
  const before = lead.input.slice(Math.max(0, lead.index - JUDGED_LENGTH), lead.index);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return sign.startsWith(":") && /^[\r\n]?$/.test(next) && /^[ \t-]*(?:\w[\w.-]*)?$/.test(line);
}

/** The label is a word of its own, as in a note, and not the end of `client_secret` or a key in quotes. */
function hasProseLabel(lead: RegExpExecArray): boolean {
  return !/[\w.-]/.test(lead.input.charAt(lead.index - 1)) && !/[_"']|[a-z]K/.test(lead[0]);
}

function isFlagSecret({ text, quoted }: AssignedValue, lead: RegExpExecArray): boolean {
  if (!lead.groups?.password) return looksGenerated(text);
  // Without a sign, the next word may belong to a sentence about the flag.
  return quoted || looksChosen(text) || (lead[0].endsWith("=") && !/^[A-Z_]+$/.test(text));
}

function isCredential({ text, next }: AssignedValue, lead: RegExpExecArray): boolean {
  if (CODE.test(text + next)) return false;
  return looksGenerated(text) || (lead.groups?.scheme !== undefined && /^(?=.{6}).+(?:[\d=]|[a-z][A-Z])/.test(text));
}

/** "My password is wrong" and "my password is swordfish" read alike, so a plain word counts only in quotes. */
function isSpokenSecret({ text, quoted }: AssignedValue, lead: RegExpExecArray): boolean {
  const name = lead.groups?.password;
  // "The password to Office365" names a place, unless something sets it.
  const before = lead.input.slice(Math.max(0, lead.index - JUDGED_LENGTH), lead.index);
  if (/^\w+ to $/.test(lead[0]) && !/set|chang|updat|switch|rotat/i.test(before)) return false;
  if (!name) return text.length >= 12 && looksGenerated(text) && !readsAsWords(text);
  if (/^pin/i.test(name)) return /^\d{4,12}!?$/.test(text);
  return quoted || (looksChosen(text) && !CODE.test(text) && !TECHNICAL_TERM.test(text));
}

function isForeignSecret({ text, quoted }: AssignedValue, lead: RegExpExecArray): boolean {
  if (quoted && !looksChosen(text)) return !/[:=]\s*$|^(?:parola|clave|heslo)/i.test(lead[0]);
  return looksChosen(text) && ![UNSPACED, CODE, TECHNICAL_TERM, YEAR].some((pattern) => pattern.test(text));
}

/** "sshpass -p exposes it" is a sentence, so a plain word counts only where more of a command stands around it. */
function isOptionSecret({ text, quoted }: AssignedValue, lead: RegExpExecArray): boolean {
  if (quoted || looksChosen(text)) return !PORTS.test(text);
  const end = lead.index + lead[0].length + text.length;
  const after = lead.input.slice(end, end + JUDGED_LENGTH);
  return / -.* -/.test(lead[0]) || /^(?:$|[\r\n`]| (?:-|ssh |scp |sftp |rsync |\w+\.\w))/.test(after);
}

// Judging a value

const PLACEHOLDERS = [
  /^$|^\[redacted/,
  /^(?:\$[{(]|\{\{|#\{|%\(|\\\(|(?:\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$\d|%\w+%|%[sv]|\{\w*\}?|<[\w -]+>?|[|>][+-]?)$)/,
  /^(?:[*•.…_xX?-]+|[[{(]+)$/,
  /^(?:your|my|insert|enter)[ _-].*(?:key|token|secret|password|here)$/i,
  /^(?:true|false|yes|no|null|nil|none|undefined|string|str|text|bool|boolean|any|required|optional|await|new)$/i,
  /^(?:unknown|weak|strong|forgotten|changed|expired|rotated|unchanged|1Password|Bitwarden|KeePass(?:XC)?|LastPass|Auth0|OAuth2)$/i,
  /^(?:https?:\/\/|~\/|\.\.?\/|\/(?:home|Users|root|etc|var|run|tmp|usr|opt|srv|mnt|app|path)\b)/,
];
// A call, an index, a generic type, a member such as `process.env.KEY`, or an operator.
const CODE =
  /^(?:[A-Za-z_$][\w$.:?>-]*[([<]|[A-Za-z_$]+(?:(?:\??\.|->|::)[A-Za-z_$]+)+[!,;)\s]?$|[[{(]|[!&*]+[a-z_.]+\W?$)/;
const ALGORITHM = "(?:sha|md|aes|utf|base|argon|pbkdf|rsa|[rhep]s(?=256|384|512)|ed(?=25519))-?\\d+";
const TERM_IN_WORDS = new RegExp(`^(?:\\d{1,3}-\\p{Ll}+|${ALGORITHM}[a-z]{0,2}(?:-[a-z]+)*)$`, "iu");
const TECHNICAL_TERM = new RegExp(
  `^(?:\\d+(?:-\\d+|\\+|%|-\\p{L}+)|\\d{4}-\\d\\d-\\d\\d|${ALGORITHM}[a-z-]*|(?:2fa|1password)-[a-z]+)$`,
  "iu",
);
/** What a form or a note says of a password, in the languages of its labels: by the word, or by an adjective's ending. */
const STATE = new RegExp(
  `^(?:${[
    "(?:obligat|obbligat|obrigat|op[ctz]ion|facultat|facoltat|necess?[aá]|nécess|requi[rs]|requer|richiest|in[cv][oaá][rl]" +
      "|verplicht|vereist|påkr[eæ]v|pakollin|wymagan|povinn|kötelez|обязательн|требует|неверн)\\p{L}*",
    "mandatory|missing|empty|wrong|reset|hidden|same|falsch|leer|keine?s?|nötig|unbekannt|vergessen|abgelaufen|geändert" +
      "|vide|aucun|oublié|expiré|vac[ií]a|vazia|ninguna|nenhuma|krävs|zorunlu|gerekli|wajib",
    "\\p{L}{5,20}(?:lich|iert|[ai]d[ao]|[ai]ble|ée?)|\\p{L}{4,20}[^e]ed",
  ].join("|")})$`,
  "iu",
);
/** One part of a name such as `db-creds-v2`: a word, an acronym, a small number or amount, or a year. */
const NAME_PART = /^(?:\p{Ll}{1,16}\d{0,3}|[A-Z]{2,5}\d{0,3}|\d{1,3}\p{Ll}{0,12}|[a-z]\d{1,2}[a-z]|20\d\d)$/u;
const YEAR = /^(?:19|20)\d\d$/;
/** Words of Chinese, Japanese, Korean or Thai, which may run on into a number. */
const UNSPACED = /^[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af]/;

function isPlaceholder(value: string): boolean {
  return PLACEHOLDERS.some((pattern) => pattern.test(value));
}

/** As a person makes a password: not words alone. */
function looksChosen(value: string): boolean {
  return value.length >= 4 && /\d|[@#$%^&*+=~]|![^!\s]/.test(value);
}

/** As a person names or describes a key, rather than gives it: `prod/db-creds-v2`, `RS256-signed`. */
function readsAsWords(value: string): boolean {
  const parts = value.split(/[-_/.]/).filter(Boolean);
  if (TERM_IN_WORDS.test(value)) return true;
  const hasWord = parts.some((part) => /^(?=.*[aeiouy])(?=.*[g-z])\p{Ll}{3,16}\d?$/u.test(part));
  return parts.length > 1 && hasWord && parts.every((part) => NAME_PART.test(part));
}

/** As a machine makes a key: letters mixed with digits, or a long run that keeps changing case. */
function looksGenerated(value: string): boolean {
  if (value.length < 8 || /\s/.test(value)) return false;
  if (/\d/.test(value)) return /[a-z]/i.test(value) && (value.length >= 16 || !/^[a-z_]+\d{1,2}$/i.test(value));
  return value.length >= 20 && value.split(/[A-Z]/).length > value.length / 3 && /[a-z]/.test(value);
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}
