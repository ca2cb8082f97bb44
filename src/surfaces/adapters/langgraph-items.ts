// How an item of a LangGraph store is kept as a document.
import { invalid } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { masked, maskedData, REDACTED } from "../../base/secrets.ts";
import { digest, isStorable } from "../../base/text.ts";
import type { Listed } from "./documents.ts";

const PLAIN = "langgraph:/";
/** For an address that cannot be a name. The title holds it. */
export const HASHED = "langgraph:#";

export interface Address {
  namespace: string[];
  key: string;
}
type Value = Record<string, unknown>;

const escaped = (label: string): string => label.replace(/[%/\u{10ffff}]/gu, encodeURIComponent);
const fits = (name: string): boolean => isStorable(name) && Buffer.byteLength(name) <= LIMITS.name.most;
const pathOf = (namespace: readonly string[]): string => PLAIN + namespace.map((one) => `${escaped(one)}/`).join("");

/** The start of the plain names under a namespace, if there can be any. */
export const prefixOf = (namespace: readonly string[]): string | undefined =>
  fits(pathOf(namespace)) ? pathOf(namespace) : undefined;

export function nameOf({ namespace, key }: Address): { name: string; title?: string } {
  const name = pathOf(namespace) + escaped(key);
  if (fits(name) && masked(name) === name) return { name };
  const address = [...namespace, key];
  return { name: HASHED + digest(JSON.stringify(address)), title: JSON.stringify(address.map(masked)) };
}

export function addressOf({ name, title = "" }: Listed): Address | undefined {
  try {
    const labels: string[] = name.startsWith(HASHED)
      ? JSON.parse(title)
      : name.slice(PLAIN.length).split("/").map(decodeURIComponent);
    return labels.length > 1 ? { namespace: labels.slice(0, -1), key: labels.at(-1) ?? "" } : undefined;
  } catch {
    // Someone else's source, with a name like ours.
    return undefined;
  }
}

/** Escaped, these would join the next word, where search and erase would miss it. */
const UNESCAPED: Record<string, string> = { "\\n": "\n", "\\r": "\r", "\\t": "\t" };

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** After a string that ends as "password:" does, the JSON that follows would be taken for the password. */
const closedOff = (string: string): string =>
  string.replace(/[\s:=>]{1,16}(?="$)/, (end) =>
    end.replace(/./gs, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

/** A value as text. Secrets are taken out value by value, since taking them out of the text could break its JSON. */
export function encode(given: Value): { text: string; value: Value; redacted: boolean } {
  const json = JSON.stringify(given);
  const safe = JSON.stringify(maskedData(JSON.parse(json)), (key, one: unknown) => {
    const pair = typeof one === "number" ? `${JSON.stringify(key)}:${one}` : "";
    return masked(pair) === pair ? one : REDACTED;
  });
  const whole = safe.replace(/\\./g, (sign) => UNESCAPED[sign] ?? sign);
  const plain = masked(whole) === whole ? whole : whole.replace(STRING, closedOff);
  const text = masked(plain);
  const value = decode(text);
  if (value) return { text, value, redacted: safe !== json || text !== plain };
  throw invalid(
    "Nothing was stored: the value is no object, or holds a key or password that cannot be taken out of it.",
    "Put an object, without the secret.",
  );
}

export function decode(text: string): Value | undefined {
  try {
    const value: unknown = JSON.parse(text.replace(/[\n\r\t]/g, (sign) => JSON.stringify(sign).slice(1, -1)));
    return typeof value === "object" && value !== null ? (value as Value) : undefined;
  } catch {
    return undefined;
  }
}

/** The texts at one of LangGraph's index paths, such as `$`, `a.b`, `a[0]`, `a[*].b`, `a.*` or `{a,b.c}`. */
export function textsAt(value: Value, path: string): string[] {
  return valuesAt(value, path)
    .filter((one) => one !== null && one !== undefined)
    .map((one) => (typeof one === "object" ? encode(one as Value).text : String(one)))
    .map((text) => text.toWellFormed().replaceAll("\0", " "));
}

function valuesAt(value: unknown, path: string): unknown[] {
  const steps = path === "$" ? [] : (path.match(/\[[^\]]*\]|\{[^}]*\}|[^.[{]+/g) ?? []);
  return steps.reduce((found: unknown[], step) => found.flatMap((one) => inside(one, step)), [value]);
}

function inside(value: unknown, step: string): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = step.slice(1, -1);
  if (step === "*" || step === "[*]") return Object.values(value);
  if (step.startsWith("[")) return Array.isArray(value) ? [value.at(Number(inner))] : [];
  if (step.startsWith("{")) return inner.split(",").flatMap((field) => valuesAt(value, field.trim()));
  return Object.hasOwn(value, step) ? [(value as Value)[step]] : [];
}
