import { createHash } from "node:crypto";
import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { byText, sum } from "../../base/lists.ts";
import { count, some } from "../../base/text.ts";
import type { Database, Session } from "../../db/database.ts";
import { countRows, firstRow, pagesOf, type Row } from "../../db/pages.ts";
import type { TableDefinition } from "../../db/table.ts";
import { lockProjectList } from "../../graph/projects.ts";
import { rebuildOutdated } from "../../graph/rebuild.ts";
import type { Op, OpContext } from "../../ops/define.ts";
import { lockedNotice } from "../skills/index.ts";
import { emptyStore } from "./replace-store.ts";

export const storeSummary = z.object({
  from: z.string().describe("Without any password"),
  to: z.string().describe("Without any password"),
  projects: z.int(),
  rows: z.int(),
  tables: z.array(z.object({ name: z.string(), rows: z.int() })),
});
export type StoreSummary = z.output<typeof storeSummary>;
export type Contents = Omit<StoreSummary, "from" | "to">;
type StoreCommand = Pick<Op, "access" | "local" | "storeWide" | "text"> & { output: typeof storeSummary };

/** What copy, backup and restore have in common. `deed` starts the text. */
export function storeCommand(deed: string): StoreCommand {
  const text = ({ projects, rows, from, to }: StoreSummary): string =>
    `${deed} ${count(projects, "project")} (${count(rows, "row")}) from ${from} to ${to}.`;
  return { access: "agent", local: true, storeWide: true, output: storeSummary, text };
}

function copiedTables({ schema }: Session): TableDefinition[] {
  return schema.tables.filter(({ holds }) => holds !== "session").sort((a, b) => byText(a.name, b.name));
}

export async function contentsOf(session: Session): Promise<Contents> {
  const tables: Contents["tables"] = [];
  for (const { name } of copiedTables(session)) tables.push({ name, rows: await countRows(session, name) });
  const projects = tables.find(({ name }) => name === "projects")?.rows ?? 0;
  return { projects, rows: sum(tables.map(({ rows }) => rows)), tables };
}

/** A store, or one transaction on it. */
export type Source = Pick<Database, "location" | "read">;

/**
 * Copies one snapshot of `source` into the empty `target`, in one transaction that commits only if what it reads back
 * is the same. The two are different stores, so that neither transaction waits for the other. With `keep`, the target
 * need not be empty: if it holds anything, `keep` must save that, while no one can write, and it is then replaced.
 */
export async function copyStore(
  source: Source,
  target: Database,
  context: OpContext,
  keep?: (held: Source) => Promise<unknown>,
): Promise<StoreSummary> {
  const { runtime, progress, notice } = context;
  let revoked: string[] = [];
  const contents = await target.write(async (into) => {
    if (keep) await into.lockStore();
    // No project can begin in the target meanwhile, and of two copies the later finds it full.
    await lockProjectList(into);
    let carryOver: (() => Promise<string[]>) | undefined;
    if (keep && (await usedTable(into))) {
      await keep({ location: target.location, read: (work) => work(into) });
      carryOver = await emptyStore(
        into,
        copiedTables(into).map(({ name }) => name),
      );
    }
    await into.sql.deleteFrom("deleted_projects").execute();
    const used = await usedTable(into);
    if (used) throw notEmpty(used, target.location);
    const meter = (message: string, total: number): ((rows: Row[]) => void) => {
      let done = 0;
      return (rows) => {
        done += rows.length;
        progress({ message, done, total });
      };
    };

    const sent = new Map<TableDefinition, string>();
    const contents = await source.read(async (from) => {
      const contents = await contentsOf(from);
      const foreign = (await from.storedTables()).find(
        (name) => !from.schema.tables.some((table) => table.name === name),
      );
      if (foreign) throw unknownTable(foreign, source.location);
      const advance = meter("Copying", contents.rows);
      for (const table of copiedTables(from)) {
        const digest = await digestOf(from, table, async (rows) => {
          await into.insert(table.name as "changes", rows as never[]);
          advance(rows);
        });
        sent.set(table, digest);
      }
      return contents;
    });

    progress({ message: "Indexing", done: 0, total: 1 });
    for (const rebuild of runtime.rebuilders) await rebuild(into);

    const advance = meter("Verifying", contents.rows);
    for (const [table, digest] of sent) {
      const expected = contents.tables.find(({ name }) => name === table.name)?.rows;
      const same =
        (await countRows(into, table.name)) === expected && (await digestOf(into, table, advance)) === digest;
      if (!same) throw mismatch(table.name, target.location);
    }
    // The database's own index of vectors is not copied, and background work makes it.
    if (into.neighbours) await into.sql.updateTable("projects").set({ settled: "" }).execute();
    revoked = (await carryOver?.()) ?? [];
    return contents;
  });
  if (revoked.length > 0)
    notice(
      `Revoked ${count(revoked.length, "token")} that the backup lacks: ${some(revoked)}. Servers still need a token; make new ones with \`cairn token create\`.`,
    );
  // The copy is committed by now, and must not be reported as failed.
  await target.optimize().catch(() => notice("The copy is whole, but its indexes could not be tidied."));
  await rebuildOutdated(target, runtime.derived).catch(() =>
    notice("Its indexes will be brought up to date at the next start."),
  );
  const locked = await target.read((session) => lockedNotice(session, runtime));
  if (locked) notice(locked);
  return { from: source.location, to: target.location, ...contents };
}

/** The same for the same rows on either database. */
async function digestOf(session: Session, table: TableDefinition, each: (rows: Row[]) => unknown): Promise<string> {
  const hash = createHash("sha256");
  for await (const rows of pagesOf(session, table)) {
    const columns = Object.keys(rows[0] ?? {}).sort();
    for (const row of rows) {
      const values = columns.map((column) => row[column]);
      hash.update(JSON.stringify(values.map((v) => (v instanceof Uint8Array ? [Buffer.from(v).toString("hex")] : v))));
    }
    await each(rows);
  }
  return hash.digest("hex");
}

async function usedTable(session: Session): Promise<string | undefined> {
  for (const { name } of copiedTables(session)) if (await firstRow(session, name)) return name;
  return undefined;
}

function notEmpty(table: string, location: string): CairnError {
  return new CairnError("target_not_empty", {
    kind: "conflict",
    message: `Nothing was copied: ${location} is not empty, and stores are never merged.`,
    fix: "Name a new file or, on PostgreSQL, a new schema with ?schema=NAME. To put a backup in this store's place, use `cairn restore FILE --replace`. To add one project to a store in use, give `cairn export` of it to `cairn import`.",
    details: { table },
  });
}

function unknownTable(table: string, location: string): CairnError {
  return new CairnError("foreign_table", {
    kind: "conflict",
    message: `Nothing was copied: ${location} has a table ${table} that Cairn did not make.`,
    fix: "Move that table out of Cairn's file or schema, then try again.",
    details: { table },
  });
}

function mismatch(table: string, location: string): CairnError {
  return new CairnError("copy_mismatch", {
    kind: "storage",
    message: `Nothing was copied: the table ${table} read back from ${location} differs from the source.`,
    fix: "Make sure that nothing else writes to the target, then try again. The source is untouched.",
    details: { table },
  });
}
