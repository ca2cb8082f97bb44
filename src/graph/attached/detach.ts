import { distinct, idsOf } from "../../base/lists.ts";
import { factsWithPredicate, predicateHead } from "../facts.ts";
import type { Fact, Source, Table, Version } from "../schema.ts";
import { cell, cells, keptAliveBy, ownerColumn, rowsWith, type VersionedTable } from "../table.ts";
import type { Writer } from "../writer.ts";

type Closed = Record<Table, Version[]>;

/** Removes what was attached to rows that have gone, and what only those kept alive. */
export async function detach(tx: Writer, closed: Closed): Promise<void> {
  for (const attached of tx.tables) {
    const { name: table, attachments } = attached;
    const [source, predicate] = [ownerColumn(attached, "source"), ownerColumn(attached, "predicate")];
    const drop = async (column: string, owners: Owners): Promise<void> => {
      const rows = await rowsWith(tx, table, column, owners.lost);
      const left = new Set(rows.length > 0 ? await owners.left(cells(rows, column)) : []);
      tx.remove(table, rows.filter((row) => !left.has(cell(row, column))) as never[]);
    };
    for (const [column, target] of attachments) await drop(column, rowsOf(tx, target, closed));
    if (source) await drop(source, sourcesOf(tx, closed));
    if (predicate) await drop(predicate, predicatesOf(tx, closed));
    await release(tx, attached, closed[table]);
  }
}

/** What may have gone, and which of that is there after all. */
interface Owners {
  lost: (string | number)[];
  left(values: never[]): Promise<(string | number)[]>;
}

function rowsOf(tx: Writer, table: Table, closed: Closed): Owners {
  return { lost: idsOf(closed[table]), left: async (ids) => idsOf(await rowsWith(tx, table, "id", ids)) };
}

function sourcesOf(tx: Writer, closed: Closed): Owners {
  const names = (sources: Source[]): string[] => distinct(sources.map(({ name }) => name));
  return {
    lost: names(closed.sources as Source[]),
    left: async (lost) => names(await tx.find("sources", "name", lost)),
  };
}

function predicatesOf(tx: Writer, closed: Closed): Owners {
  return {
    lost: distinct((closed.facts as Fact[]).map(({ predicate }) => predicate)).map(predicateHead),
    async left(heads) {
      const used: string[] = [];
      for (const head of heads) if (await factsWithPredicate(tx, head).limit(1).executeTakeFirst()) used.push(head);
      return used;
    },
  };
}

async function release(tx: Writer, attached: VersionedTable, gone: Version[]): Promise<void> {
  const target = keptAliveBy(attached);
  if (!target || !attached.keepsAlive) return;
  const { column, onlyIf } = attached.keepsAlive;
  const any = async (table: Table, pointer: string, id: number): Promise<boolean> =>
    (
      await tx
        .open(table as "masks")
        .where(pointer as "id", "=", id)
        .limit(1)
        .execute()
    ).length > 0;
  for (const row of await rowsWith(tx, target, "id", cells(gone, column))) {
    if (onlyIf?.(row) === false || (await any(attached.name, column, row.id))) continue;
    if (target === "entities") {
      if ((await any("facts", "subject_id", row.id)) || (await any("facts", "object_id", row.id))) continue;
      tx.remove("aliases", await tx.find("aliases", "entity_id", [row.id]));
    }
    tx.remove(target, [row as never]);
  }
}
