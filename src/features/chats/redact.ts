// A provider checks or fetches parts of an item when it is sent again, so those stay exact. The rest is somebody's words.
import { redactData } from "../../base/secrets.ts";

const ID = /^id$|_id$|[a-z]Id$/;
const SEALED = /^(?:encrypted_?content|(?:thought_?)?signature|fingerprint)$/i;
const ATTACHMENT = /^(?:image|file|audio|url|(?:image|file)_url)$/;
const DATA_URL = /^data:[^,]*;base64,/;
/** Shorter base64 may be a key. */
const BYTES_FROM = 256;
/** In JSON text, a string, with its colon if it is a key. */
const LITERAL = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

const isOpaque = (key: string, text: string): boolean =>
  [ID, SEALED, ATTACHMENT].some((pattern) => pattern.test(key)) ||
  DATA_URL.test(text) ||
  (text.length >= BYTES_FROM && !/[^A-Za-z\d+/=]/.test(text));

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** The item as JSON text, without keys and passwords. */
export function redactItem(item: object): { json: string; found: number } {
  let found = 0;

  /** A tool's arguments and result are often JSON text, which must still parse, and keep its long numbers. */
  function clean(text: string, label: string): string {
    if (!isJson(text)) {
      const redacted = redactData(text, label);
      found += redacted.found;
      return redacted.data;
    }
    let [key, keyEnd] = ["", 0];
    return text.replace(LITERAL, (whole: string, literal: string, colon: string | undefined, at: number) => {
      const given: string = JSON.parse(literal);
      const isUnderKey = !colon && !/[^\s[]/.test(text.slice(keyEnd, at));
      const kept = clean(given, isUnderKey ? key : "");
      if (colon) [key, keyEnd] = [given, at + whole.length];
      return kept === given ? whole : JSON.stringify(kept) + (colon ?? "");
    });
  }

  const json = JSON.stringify(item, (key, value) =>
    typeof value === "string" && !isOpaque(key, value) ? clean(value, key) : value,
  );
  return { json, found };
}
