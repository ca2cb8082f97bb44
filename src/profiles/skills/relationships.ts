import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import {
  addLinks,
  LINK_TYPES,
  type LinkFilters,
  listLinks,
  nodeById,
  removeLinks,
} from "../../features/skills/index.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { unwrap } from "../../ops/arguments.ts";
import { write } from "../calls.ts";
import { existing } from "./nodes.ts";
import { linkShape } from "./shapes.ts";
import { defineTool, type JsonFields, jsonObject, needed, objectIn } from "./tool.ts";

const RESERVED = ["id", "type", "source_id", "target_id"];

const input = z.object({
  operation: z.enum(["create", "delete", "list"]),
  relationship_type: z.enum(LINK_TYPES).optional(),
  source_id: z.string().optional(),
  target_id: z.string().optional(),
  properties: jsonObject("For create"),
  rel_id: z.string().optional().describe("For delete: this one alone"),
  limit: z.int().min(1).default(100).describe("For list. Default: 100"),
  offset: z.int().min(0).default(0),
});
type Input = z.output<typeof input>;

/** Undefined if an end does not exist, so that nothing can match. */
async function filtersOf(view: View, given: Input): Promise<LinkFilters | undefined> {
  const from = given.source_id ? await nodeById(view, given.source_id) : undefined;
  const to = given.target_id ? await nodeById(view, given.target_id) : undefined;
  return (given.source_id && !from) || (given.target_id && !to)
    ? undefined
    : { type: given.relationship_type, from, to };
}

async function create(tx: Writer, given: Input, properties: JsonFields = {}): Promise<object> {
  const type = needed("relationship_type", given.relationship_type, "create");
  const reserved = RESERVED.find((name) => Object.hasOwn(properties, name));
  if (reserved)
    throw invalid(
      `Nothing was done: every relationship has its own "${reserved}".`,
      "Give that property another name.",
    );
  const from = await existing(tx, needed("source_id", given.source_id, "create"));
  const to = await existing(tx, needed("target_id", given.target_id, "create"));
  const [relationship] = (await addLinks(tx, [{ from, to, type, properties }])).map(linkShape);
  return { relationship, message: `${type} relationship created.` };
}

async function remove(tx: Writer, given: Input): Promise<object> {
  if (given.rel_id) {
    if ((await removeLinks(tx, { id: given.rel_id })) > 0) return { message: "Relationship deleted." };
    return { message: "There is no such relationship.", already_deleted: true };
  }
  const narrowed = given.relationship_type || given.source_id || given.target_id;
  needed("rel_id, relationship_type, source_id or target_id", narrowed, "delete");
  const filters = await filtersOf(tx, given);
  const count = filters ? await removeLinks(tx, filters) : 0;
  return { count, message: `Relationships deleted: ${count}.` };
}

async function list(view: View, given: Input): Promise<object> {
  const { limit, offset } = given;
  const filters = await filtersOf(view, given);
  const links = filters ? await listLinks(view, { ...filters, limit, offset }) : [];
  return { relationships: links.map(linkShape), count: links.length, limit, offset };
}

export const relationships = defineTool({
  name: "relationships",
  summary: "Create, delete or list links between nodes.",
  guidance: `CONTAINS puts a script or document in a skill, or gives a script its ENV, and cannot form a cycle. RELATE_TO \
is any other link. create needs the type and both ends. list and delete take any of those, and delete removes all that match.`,
  access: "agent",
  destructive: true,
  input,
  // Some clients encode it twice.
  adapt: (args) => ({ ...args, properties: unwrap(args.properties) }),
  async run(given, context) {
    const properties = objectIn("properties", given.properties);
    if (given.operation === "list") return context.graph.read((view) => list(view, given));
    return write(context, (tx) => (given.operation === "create" ? create(tx, given, properties) : remove(tx, given)));
  },
});
