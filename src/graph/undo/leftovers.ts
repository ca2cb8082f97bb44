import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { heldAmong } from "../attached/undo.ts";
import { changesById } from "../journal.ts";
import { handedTo, heirAmong, isRaised, restatementsOf } from "../restatements.ts";
import type { Change, Fact, Restatement, Table, Version, Versioned } from "../schema.ts";
import { cells } from "../table.ts";
import type { Writer } from "../writer.ts";
import { type Effect, versionsOf } from "./effects.ts";
import type { Past } from "./past.ts";
import { sameEntity } from "./rebase.ts";

interface Journal {
  past: Past;
  inEffect(change: Change): boolean;
  /** Whether to touch leftovers at all. Asked only if there are some. */
  applies(): Promise<boolean>;
}

/**
 * Sees to the facts and entities, in or beside some effects, that outlived the undo of the change that added them. One
 * that nothing holds any more goes, and a fact that stays is credited to the next writer who said it. Returns the
 * facts that went.
 */
export async function releaseLeftovers(tx: Writer, effects: Effect[], journal: Journal): Promise<Fact[]> {
  // One that was undone while its fact was forgotten has come back with that.
  const repeats = await leftovers(tx, "restatements", around(tx, effects, "restatements"), journal);
  await removeUnheld(tx, "restatements", repeats);

  // A fact that was handed to a repeat, as its source was forgotten, is left over by the undo of that repeat.
  const taken = groupBy(
    effects.flatMap(({ table, added }) => (table === "restatements" ? (added as Restatement[]) : [])),
    (row) => row.fact_id,
  );
  const handed = (await tx.find("facts", "id", [...taken.keys()])).filter((fact) =>
    taken.get(fact.id)?.some(({ learned_in }) => learned_in === fact.learned_in),
  );
  const orphans = await leftovers(tx, "facts", around(tx, effects, "facts"), journal);
  const facts = [...byId([...handed, ...orphans]).values()];
  const past = groupBy((await versionsOf(tx, "facts", idsOf(facts))) as Fact[], (row) => row.id);
  const learned = byId(await changesById(tx, cells(facts, "learned_in")));
  const disowned = facts.filter((fact) => {
    const change = learned.get(fact.learned_in);
    return change && !journal.inEffect(change) && !isRaised(fact, change, past.get(fact.id) ?? [], taken.get(fact.id));
  });
  const restated = await restatementsOf(tx, disowned);
  for (const fact of disowned) {
    const heir = heirAmong(restated.get(fact.id));
    if (heir) tx.edit("facts", fact, handedTo(fact, heir));
  }
  const gone = await removeUnheld(tx, "facts", disowned);

  const ends = around(tx, [...effects, { table: "facts", added: gone, closed: [] }], "entities");
  const entities = await leftovers(tx, "entities", ends, journal);
  const firsts = byId((await versionsOf(tx, "entities", idsOf(entities))).reverse());
  const unedited = entities.filter((row) => sameEntity(firsts.get(row.id) ?? row, row));
  await removeUnheld(tx, "entities", unedited);
  return gone;
}

/** The ids of a table's rows that the effects touched, or that what they took away referred to. */
function around(tx: Writer, effects: Effect[], table: Table): number[] {
  return distinct(
    effects.flatMap(({ table: own, added, closed }) => {
      if (own === table) return idsOf([...added, ...closed]);
      const { references = [] } = tx.tables.find(({ name }) => name === own) ?? {};
      return references.flatMap(([column, target]) => (target === table ? cells(added, column) : []));
    }),
  );
}

/** The open rows among these whose first version came by a change that is undone. */
async function leftovers<T extends Table>(
  tx: Writer,
  table: T,
  ids: number[],
  { past, inEffect, applies }: Journal,
): Promise<Versioned[T][]> {
  const rows = await tx.find(table, "id", ids);
  const pasts = await past.of(table, idsOf(rows));
  const creator = ({ id, origin }: Version): number => pasts.get(id)?.creator ?? origin;
  const undone = byId((await changesById(tx, distinct(rows.map(creator)))).filter((change) => !inEffect(change)));
  if (undone.size === 0 || !(await applies())) return [];
  return rows.filter((row) => undone.has(creator(row)));
}

async function removeUnheld<T extends Table>(tx: Writer, table: T, rows: Versioned[T][]): Promise<Versioned[T][]> {
  const held = await heldAmong(tx, table, idsOf(rows));
  const unheld = rows.filter(({ id }) => !held.has(id));
  tx.remove(table, unheld);
  await tx.flush();
  return unheld;
}
