import { type BinaryOperationNode, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from "kysely";
import { chunks } from "../../base/lists.ts";
import type { Schema, Session } from "../database.ts";
import { kyselyOver, listOperand, upsertClause } from "../kysely.ts";
import { postgresNeighbours } from "./neighbours.ts";
import { postgresSubstrings } from "./substrings.ts";

export type Query = <Row>(sql: string, parameters?: readonly unknown[]) => Promise<Row[]>;

const ROWS_A_STATEMENT = 5000;
const LOCK_KEY = "hashtextextended(current_schema() || ' ' || $1, 0)";

class Compiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const values = listOperand(node);
    if (!values) {
      super.visitBinaryOperation(node);
      return;
    }
    this.visitNode(node.leftOperand);
    this.append(" = any(");
    this.appendValue(values);
    this.append(")");
  }
}

/** Bytes as PostgreSQL reads them from JSON. */
function withHexBytes(row: object): object {
  const hex = (bytes: Uint8Array): string =>
    `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("hex")}`;
  return Object.fromEntries(
    Object.entries(row).map(([column, value]) => [column, value instanceof Uint8Array ? hex(value) : value]),
  );
}

export function postgresSession(query: Query, schema: Schema): Session {
  return {
    dialect: "postgres",
    schema,
    sql: kyselyOver(query, {
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new Compiler(),
    }),
    substrings: postgresSubstrings(query),
    neighbours: postgresNeighbours(query),
    bulk: (query) => query.execute(),
    locked: (select) => select.forUpdate(),

    async lock(name, options): Promise<void> {
      await query(`select pg_advisory_xact_lock${options?.shared ? "_shared" : ""}(${LOCK_KEY})`, [name]);
    },

    async tryLock(name): Promise<boolean> {
      return (await query(`select where pg_try_advisory_xact_lock(${LOCK_KEY})`, [name])).length > 0;
    },

    async lockStore(): Promise<void> {
      // Every write begins by reading this table. The holder may be busy elsewhere for long, as with a backup.
      await query("lock table format; set local idle_in_transaction_session_timeout = 0");
    },

    async insert(table, rows, key, summed): Promise<void> {
      if (!rows[0]) return;
      const columns = Object.keys(rows[0]).sort();
      const list = `"${columns.join('", "')}"`;
      const sql = `insert into ${table} (${list}) select ${list} from json_populate_recordset(null::${table}, $1)`;
      const hasBytes = rows.some((row) => Object.values(row).some((value) => value instanceof Uint8Array));
      for (const some of chunks(rows, ROWS_A_STATEMENT)) {
        await query(sql + upsertClause(table, rows[0], "bytea", key, summed), [
          JSON.stringify(hasBytes ? some.map(withHexBytes) : some),
        ]);
      }
    },

    async storedTables(): Promise<string[]> {
      const tables = await query<{ name: string }>(
        `select t.relname::text as name from pg_class t join pg_index i on i.indrelid = t.oid and i.indisprimary
         where t.relnamespace = current_schema()::regnamespace and t.relname <> 'substrings'`,
      );
      return tables.map(({ name }) => name);
    },
  };
}
