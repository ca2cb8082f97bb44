import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { isStorable, some } from "../../base/text.ts";
import { tryParseTime } from "../../base/time.ts";
import type { NewNode, NodeFilters, NodeKind, NodePatch } from "../../features/skills/index.ts";
import { unwrap } from "../../ops/arguments.ts";
import { type JsonFields, needed, objectIn } from "./tool.ts";

const text = z.string().refine(isStorable, "holds a NUL character or half of a surrogate pair");
const time = z.string().transform(tryParseTime).pipe(z.number("expected an ISO 8601 time"));
const whole = (least: number, most: number): z.ZodType<number> => z.preprocess(unwrap, z.int().min(least).max(most));

const known = z
  .object({
    id: text.min(1),
    created_at: time,
    updated_at: time,
    name: text,
    description: text,
    body: text,
    function_signature: text,
  })
  .partial();

const filters = z
  .object({
    name: z.string(),
    created_after: time,
    created_before: time,
    limit: whole(1, 1000),
    offset: whole(0, Number.MAX_SAFE_INTEGER),
  })
  .partial();

const REQUIRED: Record<NodeKind, string[]> = {
  SKILL: ["name", "description", "body"],
  KNOWLEDGE: ["name", "description", "body"],
  SCRIPT: ["name", "description", "body", "function_signature"],
  ENV: ["name"],
};
const STAMPS = ["id", "created_at", "updated_at"];
const ENV_FIELDS = ["description", "variables", "secret_keys"];

function only(fields: JsonFields, keeps: (name: string, value: unknown) => boolean): JsonFields {
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => keeps(name, value)));
}

const present = (fields: JsonFields): JsonFields => only(fields, (_, value) => value !== null && value !== undefined);

function checked<T>(schema: z.ZodType<T>, fields: JsonFields): T {
  const parsed = schema.safeParse(present(fields));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw invalid(`Nothing was done: ${some(problems, 5)}.`, "Correct that and call again.");
}

interface Given<Node> {
  node: Node;
  variables?: JsonFields;
}

function read(kind: NodeKind, data: JsonFields, stamps: string[]): Given<NodePatch & { outsideId?: string }> {
  const names = [...REQUIRED[kind], ...(kind === "ENV" ? ENV_FIELDS : stamps)];
  const { id, created_at, updated_at, function_signature, ...texts } = checked(
    known,
    only(data, (name) => names.includes(name)),
  );
  return {
    node: { ...texts, outsideId: id, createdAt: created_at, updatedAt: updated_at, signature: function_signature },
    variables: kind === "ENV" ? objectIn("variables", unwrap(data.variables)) : undefined,
  };
}

/** Unknown fields are dropped. */
export function readNew(kind: NodeKind, data: JsonFields): Given<NewNode> {
  const { node, variables } = read(kind, data, STAMPS);
  const missing = REQUIRED[kind].filter((name) => (data[name] ?? undefined) === undefined);
  if (missing.length > 0) needed(missing.join(" and "), undefined, `a new ${kind}`);
  return { node: { ...node, kind, name: node.name ?? "" }, variables };
}

/** Unknown fields join the extras, and `null` takes one out. */
export function readPatch(kind: NodeKind, data: JsonFields, extras: JsonFields): Given<NodePatch> {
  const cleared = REQUIRED[kind].find((name) => data[name] === null);
  if (cleared)
    throw invalid(`Nothing was done: a ${kind} must have a ${cleared}.`, "Give it a value, or leave it out.");
  const { node, variables } = read(kind, data, ["created_at"]);
  const own = [...STAMPS, ...REQUIRED[kind], ...(kind === "ENV" ? ENV_FIELDS : [])];
  return { node: { ...node, extras: present({ ...extras, ...only(data, (name) => !own.includes(name)) }) }, variables };
}

export function readFilters(given: JsonFields = {}): NodeFilters {
  const { name, created_after, created_before, limit = 100, offset = 0 } = checked(filters, given);
  return { name, createdAfter: created_after, createdBefore: created_before, limit, offset };
}
