// A rehearsal writes without a lock, and leaves the store as it is. When it first writes to a table, a temporary view
// takes that table's name: the stored rows that it has not touched, and its own. So all queries see what they would in a write.

import { type CompiledQuery, type OperationNode, type RawBuilder, sql, TableNode, type WhereNode } from "kysely";
import { chunks, distinct } from "../base/lists.ts";
import type { Session } from "./database.ts";
import { interceptedBy } from "./kysely.ts";
import { ddlOf, type TableDefinition } from "./table.ts";

const ROWS_A_STATEMENT = 1000;

/** How a database keeps tables that last for one transaction. */
export interface Temporaries {
  /** The schema that has the stored tables. */
  store: string;
  /** Runs statements in SQLite's DDL that make `own` in the image of a stored table. */
  create(ddl: string, table: string, own: string): Promise<void>;
  /** In the order that `select *` gives them. */
  columnsOf(table: TableDefinition): string[];
}

/** The rows that the rehearsal wrote or touched. */
const ownOf = (table: string): string => `own_${table}`;
/** The keys of the stored rows that it touched. */
const takenOf = (table: string): string => `taken_${table}`;
const listOf = (columns: readonly string[]): string => `"${columns.join('", "')}"`;

/** The session must be in a transaction that will be rolled back. */
export function overlaid(session: Session, { store, create, columnsOf }: Temporaries): Session {
  const covered = new Map<string, Promise<TableDefinition>>();

  function untouched({ name, key }: TableDefinition): string {
    const same = key.map((column) => `taken.${column} = ${name}.${column}`).join(" and ");
    return `from ${store}.${name} as ${name} where not exists (select 1 from ${takenOf(name)} as taken where ${same})`;
  }

  async function cover(name: string): Promise<TableDefinition> {
    const table = session.schema.tables.find((one) => one.name === name);
    if (!table) throw new Error(`A dry run cannot write to ${name}.`);
    const { key, columns, indexes = {} } = table;
    const own = Object.entries(indexes).map(([index, over]) => [ownOf(index), over]);
    const keys = Object.entries(columns).filter(([column]) => key.includes(column));
    const tables = [
      ddlOf({ ...table, name: ownOf(name), indexes: Object.fromEntries(own) }),
      ddlOf({ ...table, name: takenOf(name), columns: Object.fromEntries(keys), indexes: {}, withoutRowid: true }),
    ];
    const list = listOf(columnsOf(table));
    const view = `CREATE TEMP VIEW ${name} AS select ${list} ${untouched(table)} union all select ${list} from ${ownOf(name)}`;
    await create(`${tables.join("\n").replaceAll("CREATE TABLE", "CREATE TEMP TABLE")} ${view}`, name, ownOf(name));
    return table;
  }

  function covering(name: string): Promise<TableDefinition> {
    if (!covered.has(name)) covered.set(name, cover(name));
    return covered.get(name) as Promise<TableDefinition>;
  }

  /** Makes stored rows the rehearsal's own. What the view shows stays the same, so it does no harm to take too many. */
  async function take(table: TableDefinition, where: RawBuilder<unknown>): Promise<void> {
    const list = listOf(Object.keys(table.columns));
    const copy = sql.raw(`insert into ${ownOf(table.name)} (${list}) select ${list} ${untouched(table)}`);
    const { rows } = await sql`${copy} and (${where}) returning ${sql.raw(listOf(table.key))}`.execute(session.sql);
    await session.insert(takenOf(table.name) as "format", rows as []);
  }

  async function redirect(query: CompiledQuery): Promise<CompiledQuery> {
    const node = query.query;
    if (node.kind === "InsertQueryNode") throw new Error("A dry run inserts only through Session.insert.");
    if (node.kind !== "UpdateQueryNode" && node.kind !== "DeleteQueryNode") return query;
    const target = node.kind === "UpdateQueryNode" ? node.table : node.from.froms[0];
    if (!target || !TableNode.is(target)) throw new Error("A dry run changes one table at a time, by its own name.");
    const table = await covering(target.table.identifier.name);
    await take(table, conditionOf(node.where));
    return { ...query, sql: query.sql.replace(`"${table.name}"`, `${ownOf(table.name)} as "${table.name}"`) };
  }

  const nothing = async (): Promise<void> => {};
  return {
    ...session,
    sql: interceptedBy(session.sql, redirect),
    substrings: { ...session.substrings, add: nothing, remove: nothing, clear: nothing },
    neighbours: undefined,
    locked: (query) => query,
    lock: nothing,
    tryLock: async () => true,
    lockStore: nothing,

    async insert(name, rows, key, summed): Promise<void> {
      if (rows.length === 0) return;
      const table = await covering(name);
      for (const some of key ? chunks(rows as readonly Record<string, unknown>[], ROWS_A_STATEMENT) : []) {
        const among = (column: string) =>
          session.sql.selectFrom("format").where(sql.ref(column), "in", distinct(some.map((row) => row[column])));
        const conditions = (key ?? []).map((column) => conditionOf(among(column).toOperationNode().where));
        await take(table, sql.join(conditions, sql` and `));
      }
      await session.insert(ownOf(name) as typeof name, rows, key, summed);
    },
  };
}

function conditionOf(where: WhereNode | undefined): RawBuilder<unknown> {
  return where ? sql`${{ toOperationNode: (): OperationNode => where.where }}` : sql`true`;
}
