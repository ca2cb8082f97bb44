import { randomUUID } from "node:crypto";
import { CairnError, invalid } from "../../base/errors.ts";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { Names } from "../../graph/entities.ts";
import { addFact, factKey, observation } from "../../graph/facts.ts";
import { removeEntities, removeFacts } from "../../graph/removal.ts";
import { type Entity, type Fact, UNREVIEWED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { renameEntity } from "../../knowledge/entities/rename.ts";
import { dropOutdatedQuotes, restate } from "../../knowledge/facts/correct.ts";
import { nodesCalled } from "./find-nodes.ts";
import { loadNodes, type NodeKind, type SkillNode } from "./node.ts";

export interface NodePatch {
  name?: string;
  description?: string;
  body?: string;
  signature?: string | null;
  /** Replaces all that it had. */
  extras?: Record<string, unknown> | null;
  createdAt?: number;
  updatedAt?: number;
}

export interface NewNode extends NodePatch {
  kind: NodeKind;
  name: string;
  outsideId?: string;
}

const MOST = { name: 255, description: 1000 };

function check(kind: NodeKind, fields: NodePatch, imported = false): void {
  const { name, description, body, signature, extras } = fields;
  const refuse = (problem: string, fix: string): never => {
    throw invalid(`Nothing was changed: the ${kind.toLowerCase()}'s ${problem}.`, fix);
  };
  if (name?.trim() === "") refuse("name is blank", "Give it a name.");
  checkSize("name", name ?? "", "a name");
  for (const text of [description, body, signature, JSON.stringify(extras)])
    checkSize("fact", text ?? "", `a field of the ${kind.toLowerCase()}`);
  if (imported) return;
  if (description === "" && kind !== "ENV") refuse("description is empty", "Say in a line what it is for.");
  if (body?.trim() === "" && kind === "SCRIPT") refuse("body is blank", "Give its Python code as body.");
  for (const [field, text = ""] of [["name", name?.trim()] as const, ["description", description] as const]) {
    if (Array.from(text).length > MOST[field]) refuse(`${field} is over ${MOST[field]} characters`, "Shorten it.");
  }
}

export function taken(what: "name" | "id", kind: string, value: string): CairnError {
  return new CairnError(what === "id" ? "id_taken" : "name_taken", {
    kind: "conflict",
    message: `Nothing was changed: a ${kind.toLowerCase()} with the ${what} ${quoted(value)} already exists.`,
    fix: `Choose another ${what}, or update that one.`,
    details: { [what]: value },
  });
}

/** What its entity may be called, best first. A node never takes over another entity, since deleting it removes that. */
function choices(kind: NodeKind, name: string): string[] {
  return [name, `${name} (${kind.toLowerCase()})`];
}

const numbered = (tx: Writer, kind: NodeKind, name: string): string => `${name} (${kind.toLowerCase()} ${tx.nextId()})`;
const stored = (extras: NodePatch["extras"]): string | null =>
  extras && Object.keys(extras).length > 0 ? JSON.stringify(extras) : null;

/**
 * Adds a node for each item, in order. Throws `name_taken` or `id_taken`. The facts of `imported` ones start unreviewed,
 * whoever brings them, and only the general limits on size apply.
 */
export async function addNodes(tx: Writer, items: readonly NewNode[], { imported = false } = {}): Promise<SkillNode[]> {
  await tx.flush();
  const given = items.map((item) => ({ ...item, name: item.name.trim() }));
  const namesakes = await nodesCalled(tx, distinct(given.map(({ name }) => name)));
  const held = new Set(namesakes.map(({ row, name }) => `${row.kind} ${name}`));
  const rows = await tx.find("skill_nodes", "outside_id", distinct(given.map((item) => item.outsideId)));
  const ids = new Set(rows.map((row) => row.outside_id));
  const wanted = given.flatMap(({ kind, name }) => choices(kind, name));
  const names = await Names.exactly(tx, wanted);
  const added = given.map((item) => {
    const { kind, name, description = "", body = "", outsideId = randomUUID(), createdAt = tx.now } = item;
    check(kind, { ...item, description, body }, imported);
    checkSize("name", outsideId, "an id");
    if (kind !== "KNOWLEDGE" && held.has(`${kind} ${name}`)) throw taken("name", kind, name);
    if (ids.has(outsideId)) throw taken("id", "node", outsideId);
    held.add(`${kind} ${name}`);
    ids.add(outsideId);
    const free = choices(kind, name).find((choice) => !names.exact(choice)) ?? numbered(tx, kind, name);
    const entity = names.create(tx, free, { type: kind.toLowerCase() });
    const say = (text: string): number | null =>
      text ? addFact(tx, observation(entity, text), imported ? { standing: UNREVIEWED } : {}).id : null;
    tx.add("skill_nodes", {
      entity_id: entity.id,
      kind,
      outside_id: outsideId,
      label: free === name ? null : name,
      description_id: say(description),
      body_id: say(body),
      signature: item.signature ?? null,
      extras: stored(item.extras),
      created_at: createdAt,
      updated_at: item.updatedAt ?? createdAt,
    });
    return entity.id;
  });
  await tx.flush();
  return loadNodes(tx, added);
}

/** Sets the given fields and the time of the update, and returns the node as it then is. */
export async function editNode(tx: Writer, node: SkillNode, patch: NodePatch): Promise<SkillNode> {
  await tx.flush();
  const [{ entity, row, name: was } = node] = await loadNodes(tx, [node.entity.id]);
  check(row.kind, patch);
  const name = patch.name?.trim() ?? was;
  const label = name === was ? row.label : await rename(tx, entity, row.kind, name);
  tx.edit("skill_nodes", row, {
    label,
    description_id: await reword(tx, entity, row.description_id, patch.description),
    body_id: await reword(tx, entity, row.body_id, patch.body),
    signature: patch.signature === undefined ? row.signature : patch.signature,
    extras: patch.extras === undefined ? row.extras : stored(patch.extras),
    created_at: patch.createdAt ?? row.created_at,
    updated_at: patch.updatedAt ?? tx.now,
  });
  await tx.flush();
  return (await loadNodes(tx, [entity.id]))[0] as SkillNode;
}

/** Returns its label. */
async function rename(tx: Writer, entity: Entity, kind: NodeKind, name: string): Promise<string | null> {
  const rival = (await nodesCalled(tx, [name])).some((other) => other.row.kind === kind && other.name === name);
  if (rival && kind !== "KNOWLEDGE") throw taken("name", kind, name);
  const names = await Names.exactly(tx, choices(kind, name));
  const isFree = (choice: string): boolean => (names.exact(choice)?.id ?? entity.id) === entity.id;
  const free = choices(kind, name).find(isFree) ?? numbered(tx, kind, name);
  await renameEntity(tx, entity, free);
  return free === name ? null : name;
}

/** The fact keeps its id, so that its versions are the text's. Returns that id, or null for no text. */
async function reword(tx: Writer, entity: Entity, id: number | null, text?: string): Promise<number | null> {
  if (text === undefined) return id;
  const [fact]: (Fact | undefined)[] = await tx.find("facts", "id", distinct([id]));
  if (text === "") {
    if (fact) await removeFacts(tx, [fact]);
    return null;
  }
  const claim = observation(entity, text);
  if (!fact) return addFact(tx, claim).id;
  if (fact.text === text) return id;
  await dropOutdatedQuotes(tx, [[fact, restate(tx, fact, { ...claim, key: factKey(claim) })]]);
  return id;
}

/** Takes its links and variables too. */
export async function removeNode(tx: Writer, { entity, row, variables }: SkillNode): Promise<void> {
  tx.remove("skill_nodes", [row]);
  tx.remove("variables", variables);
  await removeEntities(tx, [entity]);
}
