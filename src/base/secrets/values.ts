// Judges whether a value reads as a secret, or as words, code or a placeholder.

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
export const CODE =
  /^(?:[A-Za-z_$][\w$.:?>-]*[([<]|[A-Za-z_$]+(?:(?:\??\.|->|::)[A-Za-z_$]+)+[!,;)\s]?$|[[{(]|[!&*]+[a-z_.]+\W?$)/;
const ALGORITHM = "(?:sha|md|aes|utf|base|argon|pbkdf|rsa|[rhep]s(?=256|384|512)|ed(?=25519))-?\\d+";
export const TERM_IN_WORDS = new RegExp(`^(?:\\d{1,3}-\\p{Ll}+|${ALGORITHM}[a-z]{0,2}(?:-[a-z]+)*)$`, "iu");
export const TECHNICAL_TERM = new RegExp(
  `^(?:\\d+(?:-\\d+|\\+|%|-\\p{L}+)|\\d{4}-\\d\\d-\\d\\d|${ALGORITHM}[a-z-]*|(?:2fa|1password)-[a-z]+)$`,
  "iu",
);
/** What a form or a note says of a password, in the languages of its labels: by the word, or by an adjective's ending. */
export const STATE = new RegExp(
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
export const YEAR = /^(?:19|20)\d\d$/;
/** Words of Chinese, Japanese, Korean or Thai, which may run on into a number. */
export const UNSPACED = /^[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af]/;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDERS.some((pattern) => pattern.test(value));
}

/** As a person makes a password: not words alone. */
export function looksChosen(value: string): boolean {
  return value.length >= 4 && /\d|[@#$%^&*+=~]|![^!\s]/.test(value);
}

/** As a person names or describes a key, rather than gives it: `prod/db-creds-v2`, `RS256-signed`. */
export function readsAsWords(value: string): boolean {
  const parts = value.split(/[-_/.]/).filter(Boolean);
  if (TERM_IN_WORDS.test(value)) return true;
  const hasWord = parts.some((part) => /^(?=.*[aeiouy])(?=.*[g-z])\p{Ll}{3,16}\d?$/u.test(part));
  return parts.length > 1 && hasWord && parts.every((part) => NAME_PART.test(part));
}

/** As a machine makes a key: letters mixed with digits, or a long run that keeps changing case. */
export function looksGenerated(value: string): boolean {
  if (value.length < 8 || /\s/.test(value)) return false;
  if (/\d/.test(value)) return /[a-z]/i.test(value) && (value.length >= 16 || !/^[a-z_]+\d{1,2}$/i.test(value));
  return value.length >= 20 && value.split(/[A-Z]/).length > value.length / 3 && /[a-z]/.test(value);
}
