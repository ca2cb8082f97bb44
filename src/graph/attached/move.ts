import type { Table } from "../schema.ts";
import { rowsWith, signature } from "../table.ts";
import type { Writer } from "../writer.ts";

/** Hands what is attached to one row to another. A row that the other has already is merged into its twin likewise. */
export async function moveAttached(tx: Writer, owner: Table, from: number, into: number): Promise<void> {
  for (const { name: table, attachments, identity } of tx.tables) {
    for (const [column] of attachments.filter(([, target]) => target === owner)) {
      const rows = await rowsWith(tx, table, column, [from]);
      if (rows.length === 0) continue;
      const held = new Map(
        (await rowsWith(tx, table, column, [into])).map((row) => [signature(row, identity), row.id]),
      );
      for (const row of rows) {
        const twin = held.get(signature({ ...row, [column]: into }, identity));
        if (twin === undefined) tx.edit(table, row as never, { [column]: into });
        else {
          await moveAttached(tx, table, row.id, twin);
          tx.remove(table, [row as never]);
        }
      }
      await tx.flush();
    }
  }
}
