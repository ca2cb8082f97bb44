import { idsOf } from "../base/lists.ts";
import { factsTouching } from "./facts.ts";
import type { Entity, Fact } from "./schema.ts";
import type { Writer } from "./writer.ts";

/** Removes facts, and hides the words they quoted so that recall does not bring them back through the source. */
export async function removeFacts(tx: Writer, facts: readonly Fact[]): Promise<void> {
  const evidence = await tx.find("evidence", "fact_id", idsOf(facts));
  for (const { passage_id, span_start, span_end } of evidence) tx.add("masks", { passage_id, span_start, span_end });
  tx.remove("evidence", evidence);
  tx.remove("facts", facts);
  await tx.flush();
  for (const table of tx.tables) await table.onForget?.(tx, facts);
}

/** Removes entities with their aliases and every fact at either end. Returns those facts. */
export async function removeEntities(tx: Writer, entities: readonly Entity[]): Promise<Fact[]> {
  const facts = await factsTouching(tx, idsOf(entities));
  tx.remove("aliases", await tx.find("aliases", "entity_id", idsOf(entities)));
  tx.remove("entities", entities);
  await removeFacts(tx, facts);
  return facts;
}
