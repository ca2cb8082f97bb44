// Takes secrets out of text and data. `secrets/` finds them.
import { runAtOnce, runPaced, type Steps } from "./pace.ts";
import { findSecrets, HINT } from "./secrets/find.ts";
import { LABEL } from "./secrets/labelled.ts";
import type { TextRange } from "./secrets/match.ts";

export const REDACTED = "[redacted]";
const MAX_PASSES = 6;

interface Redaction {
  text: string;
  found: number;
}

/** Replaces each secret's value with `[redacted]`. Redacting the result again changes nothing. */
export function redactSecrets(text: string): Redaction {
  return HINT.test(text) ? runAtOnce(redaction(text)) : { text, found: 0 };
}

/** Likewise, for a text that may be very long. */
export async function redactPaced(text: string): Promise<Redaction> {
  return HINT.test(text) ? runPaced(redaction(text)) : { text, found: 0 };
}

function* redaction(text: string): Steps<Redaction> {
  let current = text;
  let found = 0;
  // Taking one secret out can expose another that was glued to it.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = yield* findSecrets(current);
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

/** A place where a read shows `[redacted]`: what is stored there, and the text around it as it is shown. */
export interface Hidden {
  value: string;
  before: string;
  after: string;
}

const AROUND = 400;

/** Every such place in a text, or in JSON data. */
export function hiddenIn(data: unknown, label = ""): Hidden[] {
  if (typeof data === "object" && data !== null)
    return Object.entries(data).flatMap(([key, inner]) => hiddenIn(inner, key));
  if (typeof data !== "string") return [];
  if (isSecretUnder(label, data)) return [{ value: data, before: "", after: "" }];
  const spans = HINT.test(data) ? runAtOnce(findSecrets(data)) : [];
  const shown = blankOut(data, spans);
  const values = new Map<number, string>();
  let shift = 0;
  for (const { start, end } of spans) {
    values.set(start + shift, data.slice(start, end));
    shift += REDACTED.length - (end - start);
  }
  return [...shown.matchAll(/\[redacted\]/g)].map(({ index }) => ({
    value: values.get(index) ?? REDACTED,
    before: shown.slice(Math.max(0, index - AROUND), index),
    after: shown.slice(index + REDACTED.length, index + REDACTED.length + AROUND),
  }));
}

/** Takes secrets out of JSON that is to be stored: out of its keys too, and values that are one in view of their key. */
export function redactData<T>(data: T, under = ""): { data: T; found: number } {
  let found = 0;
  function clean(value: unknown, label: string): unknown {
    if (Array.isArray(value)) return value.map((item) => clean(item, label));
    if (typeof value === "object" && value !== null)
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [clean(key, ""), clean(inner, key)]));
    if (typeof value !== "string") return value;
    const redacted = isSecretUnder(label, value) ? { text: REDACTED, found: 1 } : redactSecrets(value);
    found += redacted.found;
    return redacted.text;
  }
  return { data: clean(data, under) as T, found };
}

export function redactedNotice(found: number): string {
  const secrets = `${found} ${found === 1 ? "secret" : "secrets"}`;
  return `${secrets} redacted before storing. To keep one for scripts to use, the owner runs \`cairn secret set\`.`;
}

/** For text that had to be stored exactly. */
export function exposedNotice(what: string): string {
  return `${what} with a key or password went in as given. Reads mask it, and \`cairn tidy --kinds secret\` lists it. Scripts should get theirs from \`cairn secret set\`.`;
}

function blankOut(text: string, spans: TextRange[]): string {
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.end)].join(REDACTED);
}
