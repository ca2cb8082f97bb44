import { pagesOf } from "../../../../db/pages.ts";
import { versionedTables } from "../../../../graph/table.ts";
import type { View } from "../../../../graph/view.ts";
import { forbidden } from "../../../../ops/access.ts";
import { noAmounts } from "../../import-summary.ts";
import type { Exporter } from "../format.ts";
import { type Header, Seal, toValues, VERSION } from "./lines.ts";
import { exportedColumns, exportedTables, kindOf } from "./tables.ts";

/** Leaving them out would make a file that passes for the whole project, and is not. */
async function requireDisclosable(view: View): Promise<void> {
  if (view.byOwner) return;
  for (const table of ["proposals", "rejections"] as const) {
    if (!(await view.versions(table).limit(1).executeTakeFirst())) continue;
    throw forbidden(
      `Nothing was exported: Cairn's own format would hold this project's ${table}, which only the owner may read.`,
      "Choose another format, such as memory. On the command line, the owner adds --as-owner.",
    );
  }
}

export const cairnExporter: Extract<Exporter, { toStream: unknown }> = {
  mediaType: "application/x-ndjson",
  extension: "jsonl",
  toStream: ({ graph, output }) =>
    graph.read(async (view) => {
      await requireDisclosable(view);
      const { session, now } = view;
      const { id, derived: _, old_name, settled, visitor, ...stored } = view.project;
      const project = { ...stored, policy: visitor?.ownPolicy ?? stored.policy };
      const [seal, amounts] = [new Seal(), noAmounts()];
      const header: Header = { format: "cairn", version: VERSION, exportedAt: new Date(now).toISOString(), project };
      await output(seal.add([header]));
      const versioned = versionedTables(session);
      const rows: Record<string, number> = {};
      for (const table of exportedTables(session.schema)) {
        const [name, columns] = [table.name, exportedColumns(table)];
        for await (const page of pagesOf(session, table, id)) {
          // An empty table is not named, so that an older Cairn can read a file that does not use it.
          if (!rows[name]) await output(seal.add([{ table: name, columns }]));
          await output(seal.add(page.map((row) => toValues(row, columns))));
          rows[name] = (rows[name] ?? 0) + page.length;
          for (const row of page) {
            const kind = kindOf(versioned, name, row);
            if (kind) amounts[kind]++;
          }
        }
      }
      await output(`${JSON.stringify({ rows, sha256: seal.digest() })}\n`);
      return { entities: amounts.entities, relations: amounts.relations };
    }),
};
