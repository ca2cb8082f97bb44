import { isUtf8 } from "node:buffer";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { asCairnError, invalid } from "../../../base/errors.ts";
import { type Exchange, failWith, jsonBody } from "../../../http/context.ts";
import { isRecord } from "../../../ops/arguments.ts";

const stamp = (c: Exchange): object => ({ operation: c.var.route, timestamp: new Date().toISOString() });

export function success(c: Exchange, data: unknown): Response {
  return c.json({ success: true, data, ...stamp(c) });
}

/** The replaced server's README promises the envelope where its code sends the data bare. This reads as both. */
export function successAndBare(c: Exchange, data: object, status: ContentfulStatusCode = 200): Response {
  return c.json({ ...data, success: status === 200, data, ...stamp(c) }, status);
}

export function failure(c: Exchange, status: ContentfulStatusCode, message: string, more?: object): Response {
  return c.json({ ...more, success: false, error: { message, operation: c.var.route }, message, ...stamp(c) }, status);
}

export function failureOf(cause: unknown, c: Exchange): Response {
  const error = asCairnError(cause);
  return failure(c, failWith(error, c), `${error.message} ${error.fix}`);
}

/** `a=1&list[]=x&list[]=y&record[key]=2`, as Express reads it. Operations take numbers as text. */
function formFields(text: string): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [key, value] of new URLSearchParams(text)) {
    const [, name = key, inner] = /^([^[]+)\[([^\]]*)\]$/.exec(key) ?? [];
    const before = fields.get(name);
    if (inner && !/^\d+$/.test(inner))
      fields.set(name, Object.assign(isRecord(before) ? before : {}, { [inner]: value }));
    else if (Array.isArray(before)) before.push(value);
    else if (before !== undefined) fields.set(name, [before, value]);
    else fields.set(name, inner !== undefined || name === "searchTypes" ? [value] : value);
  }
  return Object.fromEntries(fields);
}

function unescapeBytes(text: string): Buffer {
  const escapes = text.match(/(?:%[0-9a-f]{2})+/gi) ?? [];
  return Buffer.from(escapes.join("20").replaceAll("%", ""), "hex");
}

/** The fields of a JSON or form body. `curl -d` calls JSON a form, so a body that opens with a brace is JSON. */
export async function bodyOf(c: Exchange): Promise<Record<string, unknown>> {
  if (c.req.header("content-type")?.toLowerCase().startsWith("application/x-www-form-urlencoded")) {
    const bytes = Buffer.from(await c.req.arrayBuffer());
    const text = new TextDecoder().decode(bytes);
    if (!/^\s*\{/.test(text)) {
      // Decoding would turn the letters of another encoding into replacement marks, and store those.
      if (isUtf8(bytes) && isUtf8(unescapeBytes(text))) return formFields(text);
      throw invalid("Nothing was done: the form is not in UTF-8.", "Encode it as UTF-8, or send JSON.");
    }
  }
  const body = (await jsonBody(c)) ?? {};
  if (isRecord(body)) return body;
  throw invalid("Nothing was done: the request's body is not a JSON object.", "Send the fields as one object.");
}
