import { resolve } from "node:path";
import { maskedData } from "../../base/secrets.ts";
import { pagesOf } from "../../db/pages.ts";
import { columnsWith } from "../../db/table.ts";
import { isVersioned } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { forbidden } from "../../ops/access.ts";
import type { Caller } from "../../ops/define.ts";
import { diskOf } from "./disk.ts";
import { exportedTables } from "./formats/cairn/tables.ts";

/** A caller over the network has only the files that it sent with this call. */
export function requireMayName({ remote, connection }: Caller, file: string | undefined): void {
  if (!remote || file === undefined || diskOf(resolve(file)).sentBy === connection) return;
  throw forbidden(
    "A caller over the network cannot name the server's files.",
    "Send the file's content as text, or run the command with --server, which uses the files of the caller's machine.",
  );
}

export function requireOwnerIfRemote({ remote, role }: Caller, deed: "import" | "download"): void {
  if (!remote || role === "owner") return;
  throw forbidden(
    `Cairn's own format holds proposals, history and all that was forgotten, so only the owner may ${deed} it.`,
    "Use the owner's token and, with no terminal, add --as-owner. Or use another format, such as memory or csv.",
  );
}

/** What only Cairn's own format writes out. */
const BEHIND_THE_GRAPH = ["proposals", "rejections", "passages"];

/**
 * An export is exact, since a masked one would overwrite the real text when imported again. So only the owner may
 * export what other reads mask. `whole` takes in every table and every past version.
 */
export async function requireNoSecrets(view: View, { whole }: { whole: boolean }): Promise<void> {
  if (view.byOwner) return;
  for (const table of exportedTables(view.session.schema)) {
    if (!whole && (!isVersioned(table) || BEHIND_THE_GRAPH.includes(table.name))) continue;
    const columns = columnsWith(table, (traits) => traits.text && traits.text !== "opaque" && traits);
    if (columns.length === 0) continue;
    for await (const page of pagesOf(view.session, table, view.project.id)) {
      const texts = page
        .filter((row) => whole || row.removed_in === null)
        .flatMap((row) =>
          columns.map(([name, { json }]): unknown => (json && row[name] ? JSON.parse(String(row[name])) : row[name])),
        );
      if (maskedData(texts) === texts) continue;
      throw forbidden(
        `Nothing was exported: this project${whole ? " or its history" : ""} holds a key or password, which only the owner may export.`,
        "The owner adds --as-owner, or uses the owner's token. `cairn tidy --all --kinds secret` lists such text, and `cairn erase` destroys it.",
      );
    }
  }
}
