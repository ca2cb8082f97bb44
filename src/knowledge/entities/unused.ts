import { distinct, idsOf } from "../../base/lists.ts";
import { type Claim, factsTouching } from "../../graph/facts.ts";
import { changesById } from "../../graph/journal.ts";
import { removeEntities } from "../../graph/removal.ts";
import { cells, rowsWith } from "../../graph/table.ts";
import type { Writer } from "../../graph/writer.ts";

/** The operations and jobs that make an entity only because a fact names it. */
const STATES_FACTS = /^(?:remember$|keep$|pin$|extract)/;

/**
 * Removes the ends of these removed facts that were made for facts and have none left, and returns their names. An entity
 * stays if it was created, imported or revised for its own sake, or is also something else, such as a topic.
 */
export async function removeUnusedEnds(tx: Writer, removed: readonly Claim[]): Promise<string[]> {
  await tx.flush();
  const endsOf = (facts: readonly Claim[]): number[] =>
    distinct(facts.flatMap((fact) => [fact.subject_id, fact.object_id]));
  const ends = endsOf(removed);
  const used = new Set(endsOf(await factsTouching(tx, ends)));
  const bare = await tx.find(
    "entities",
    "id",
    ends.filter((id) => !used.has(id)),
  );
  if (bare.length === 0) return [];
  const wanted = new Set([...(await withAttachments(tx, idsOf(bare))), ...(await editedOutright(tx, idsOf(bare)))]);
  const unused = bare.filter(({ id }) => !wanted.has(id));
  await removeEntities(tx, unused);
  return unused.filter(({ hidden }) => !hidden).map(({ name }) => name);
}

/** A row that keeps something else alive, as a link to a concept does, only describes its entity. */
export async function withAttachments(tx: Writer, ids: number[]): Promise<number[]> {
  const found: number[][] = [];
  for (const { name, attachments, keepsAlive } of tx.tables) {
    for (const [column, target] of attachments) {
      if (target === "entities" && (keepsAlive?.column ?? column) === column)
        found.push(cells(await rowsWith(tx, name, column, ids), column));
    }
  }
  return found.flat();
}

async function editedOutright(tx: Writer, ids: number[]): Promise<number[]> {
  const aliases = await tx.find("aliases", "entity_id", ids);
  const edits = [
    ...(await tx.versions("entities").where("id", "in", ids).execute()).filter(({ hidden }) => !hidden),
    ...aliases.map(({ entity_id, origin }) => ({ id: entity_id, origin })),
  ];
  const changes = await changesById(tx, distinct(edits.map(({ origin }) => origin)));
  const outright = new Set(
    idsOf(changes.filter((change) => !change.undone_by && !STATES_FACTS.test(change.operation))),
  );
  return idsOf(edits.filter(({ origin }) => outright.has(origin)));
}
