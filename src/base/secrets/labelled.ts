// Secrets known by what introduces them.
import { matchAt, type TextRange } from "./match.ts";
import {
  CODE,
  isPlaceholder,
  looksChosen,
  looksGenerated,
  readsAsWords,
  STATE,
  TECHNICAL_TERM,
  TERM_IN_WORDS,
  UNSPACED,
  YEAR,
} from "./values.ts";

const JUDGED_LENGTH = 64;

type AssignedValue = { text: string; quoted: boolean; next: string };
type SecretTest = (value: AssignedValue, lead: RegExpExecArray) => boolean;

/** A search for each kind of label. None runs until it is read. */
export function labelledSecrets(text: string): Iterable<TextRange>[] {
  return [
    valuesAfter(text, ASSIGNMENT, isAssignedSecret),
    valuesAfter(text, FLAG, isFlagSecret),
    valuesAfter(text, AUTHORIZATION, isCredential),
    valuesAfter(text, BEARER, ({ text: value }) => value.length >= 16 && looksGenerated(value)),
    valuesAfter(text, SQL_PASSWORD, ({ quoted }) => quoted),
    valuesAfter(text, SENTENCE, isSpokenSecret),
    valuesAfter(text, FOREIGN_SENTENCE, isForeignSecret),
    valuesAfter(text, JOINED_OPTION, ({ text: value }) => !PORTS.test(value)),
    valuesAfter(text, SPACED_OPTION, isOptionSecret),
  ];
}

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

export const LABEL = new RegExp(`pass|pwd|secret|token|key|(?<![a-z])pin|${FOREIGN_PASSWORD}|${LOOSE_PASSWORD}`, "i");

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
