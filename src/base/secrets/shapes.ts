// Secrets known by their shape, or by what surrounds them.
import { matchAt, type TextRange } from "./match.ts";
import { isPlaceholder } from "./values.ts";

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

export function* vendorTokens(text: string): Generator<TextRange> {
  for (const pattern of [TOKEN, JWT]) {
    for (const match of text.matchAll(pattern)) yield { start: match.index, end: match.index + match[0].length };
  }
}

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_MATERIAL = /[A-Za-z0-9+/]{24}/;
const KEY_LINE = /(?:\s|\\[nr]){0,40}(?:[A-Za-z0-9+/]{24}[A-Za-z0-9+/=]*|(?:Proc-Type|DEK-Info): [\w,-]*)/y;

export function* privateKeys(text: string): Generator<TextRange> {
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

export const DELIMITED = [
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

export function* delimitedSecrets(text: string, pattern: RegExp): Generator<TextRange> {
  for (const { index, 1: lead = "", 2: secret = "" } of text.matchAll(pattern)) {
    if (!isPlaceholder(secret)) yield { start: index + lead.length, end: index + lead.length + secret.length };
  }
}
