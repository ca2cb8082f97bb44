import type { z } from "zod";
import { type CairnError, invalid, jsonFault } from "../base/errors.ts";
import { checkSize, LIMITS, type Limit, overLimit } from "../base/limits.ts";
import { redactData, redactedNotice, redactSecrets } from "../base/secrets.ts";
import { isStorable, nearest, quoted, some } from "../base/text.ts";
import type { Op } from "./define.ts";
import { fullInput, inputShape, type JsonSchema } from "./schemas.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Checks a call's arguments, taking the shapes that models and clients really send as they were meant. */
export function readArguments(op: Op, args: unknown, notices?: Set<string>): Record<string, unknown> {
  const reader = new ArgumentReader(op);
  const shaped = reader.shape(args ?? {}, inputShape(op), "");
  if (reader.secrets > 0) notices?.add(redactedNotice(reader.secrets));
  const parsed = fullInput(op).safeParse(shaped, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw invalid(
    `Nothing was done: ${some(parsed.error.issues.map(describe), 5)}.`,
    `Correct that and call ${op.name} again.`,
  );
}

function describe(issue: z.core.$ZodIssue): string {
  const path = issue.path.reduce<string>(
    (at, step) => (typeof step === "number" ? `${at}[${step}]` : join(at, String(step))),
    "",
  );
  if (issue.input === undefined) return `${path} is missing`;
  return `${path || "the input"}: ${issue.message.replace(/^Invalid input: /, "")}`;
}

const join = (path: string, field: string): string => (path ? `${path}.${field}` : field);

/** A list, object, number or boolean that was sent as a string of JSON. */
export function unwrap(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Text that was meant as a list or an object gets the parser's reason, and not "expected object, received string". */
function refuseBrokenJson(text: string, { type }: JsonSchema, path: string): void {
  if (type !== "object" && !(type === "array" && /^\s*[[{]/.test(text))) return;
  try {
    JSON.parse(text);
  } catch (error) {
    throw invalid(
      `Nothing was done: ${path || "the input"} must be a JSON ${type}, and is text that is not valid JSON: ${jsonFault(error)}.`,
      `Put names and text in straight double quotes, as in ${type === "object" ? '{"name": "Mira"}' : '["a", "b"]'}. In a shell, put single quotes around the whole.`,
    );
  }
}

function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > LIMITS.depth.most) throw overLimit("depth", "the input");
  for (const inner of Object.values(value)) checkDepth(inner, depth + 1);
}

class ArgumentReader {
  readonly #op: Op;
  #items = 0;
  /** How many were redacted. */
  secrets = 0;

  constructor(op: Op) {
    this.#op = op;
  }

  shape(given: unknown, schema: JsonSchema, path: string): unknown {
    let value = schema.type === "string" ? given : unwrap(given);
    if (typeof value === "string" && value === given && !this.#op.foreign) refuseBrokenJson(value, schema, path);
    if (path === "" || value !== given) checkDepth(value, 1);
    if (path === "" && this.#op.adapt && isRecord(value)) value = this.#op.adapt(value);
    if (typeof value === "string") return this.#text(value, schema, path);
    if (Array.isArray(value) && schema.items) return this.#list(value, schema.items, path);
    if (isRecord(value) && schema.limit) return this.#data(value, schema.limit, schema.redacted, path);
    return isRecord(value) && schema.properties ? this.#record(value, schema.properties, path) : value;
  }

  #text(text: string, { limit, redacted }: JsonSchema, path: string): string {
    if (limit) checkSize(limit, text, path);
    if (isStorable(text)) return redacted && !this.#op.foreign ? this.#redact(text) : text;
    throw invalid(
      `Nothing was done: ${path} holds a NUL character or half of a surrogate pair, which cannot be stored.`,
      "Remove that character, or send the whole of it.",
    );
  }

  /** An object of the caller's own design, as it would come over a network. */
  #data(given: object, limit: Limit, redacted: boolean | undefined, path: string): unknown {
    const json = JSON.stringify(given, (key, value) => {
      if (key !== "__proto__" && typeof value !== "bigint") return value;
      throw invalid(
        `Nothing was done: ${path} cannot hold a BigInt, or the key "__proto__".`,
        "Give such a number as text, and such a key another name.",
      );
    });
    checkSize(limit, json, path);
    if (!redacted) return JSON.parse(json);
    const { data, found } = redactData(JSON.parse(json));
    this.secrets += found;
    return data;
  }

  #redact(given: string): string {
    const { text, found } = redactSecrets(given);
    this.secrets += found;
    return text;
  }

  #list(list: unknown[], item: JsonSchema, path: string): unknown[] {
    if (list.length > LIMITS.items.most) throw overLimit("items", path);
    this.#items += list.length;
    if (this.#items > LIMITS.nestedItems.most) throw overLimit("nestedItems", "the input");
    return list.map((value, index) => this.shape(value, item, `${path}[${index}]`));
  }

  #record(record: Record<string, unknown>, fields: Record<string, JsonSchema>, path: string): Record<string, unknown> {
    const shaped: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(record)) {
      const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
      if (!field && !this.#op.foreign) throw unknownField(name, Object.keys(fields), path);
      if (field && (value !== null || field.clearable) && value !== undefined)
        shaped[name] = this.shape(value, field, join(path, name));
    }
    return shaped;
  }
}

function unknownField(name: string, known: string[], path: string): CairnError {
  const guess = nearest(name, known);
  return invalid(
    `Nothing was done: unknown field ${quoted(name)}${path ? ` in ${path}` : ""}.`,
    `${guess ? `Did you mean "${guess}"? ` : ""}The fields are ${known.join(", ")}.`,
  );
}
