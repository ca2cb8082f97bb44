import {
  type BinaryOperationNode,
  type Compilable,
  type LimitNode,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import type { Schema, Session } from "../database.ts";
import { type Execute, kyselyOver, listOperand, upsertClause } from "../kysely.ts";
import type { Connection } from "./connection.ts";
import { sqliteSubstrings } from "./substrings.ts";

class Compiler extends SqliteQueryCompiler {
  /** SQLite plans by the value of a bare `limit ?`, and so prepares the statement anew each time it is bound. */
  protected override visitLimit({ limit }: LimitNode): void {
    this.append("limit +");
    this.visitNode(limit);
  }

  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const values = listOperand(node);
    if (!values) {
      super.visitBinaryOperation(node);
      return;
    }
    this.visitNode(node.leftOperand);
    this.append(" in (select value from json_each(");
    this.appendValue(JSON.stringify(values));
    this.append("))");
  }
}

/** From here on, a statement of their own costs less than binding the same values for every row. */
const MANY_ROWS = 500;

/** The null or the integer that many rows all have in a column, as SQL. */
function sharedLiteral(rows: readonly Record<string, unknown>[], column: string): string | undefined {
  const value = rows[0]?.[column];
  if (rows.length < MANY_ROWS || !(value === null || Number.isSafeInteger(value))) return undefined;
  return rows.every((row) => row[column] === value) ? String(value) : undefined;
}

export function sqliteSession(connection: Connection, schema: Schema): Session {
  const execute: Execute = (sql, parameters) => {
    const rows = connection.all(sql, parameters);
    return connection.pace.step()?.then(() => rows) ?? rows;
  };
  return {
    dialect: "sqlite",
    schema,
    sql: kyselyOver(execute, {
      createAdapter: () => new SqliteAdapter(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new Compiler(),
    }),
    substrings: sqliteSubstrings(connection),
    async bulk<Row>(query: Compilable<Row>): Promise<Row[]> {
      const { sql, parameters } = query.compile();
      const rows = connection.bulk<Row>(sql, parameters);
      await connection.pace.step();
      return rows;
    },
    locked: (query) => query,
    lock: async () => {},
    tryLock: async () => true,
    lockStore: async () => {},

    storedTables: async () =>
      connection
        .all<{ name: string }>(
          "select distinct t.name from pragma_table_list t, pragma_table_info(t.name, t.schema) c where t.schema = 'main' and t.type = 'table' and c.pk > 0",
        )
        .map(({ name }) => name),

    async insert(table, rows, key, summed): Promise<void> {
      if (!rows[0]) return;
      const columns = Object.keys(rows[0]).sort();
      const given = rows as readonly Record<string, unknown>[];
      const values = columns.map((column) => sharedLiteral(given, column) ?? "?");
      const bound = columns.filter((_, at) => values[at] === "?");
      await connection.each(
        `insert into ${table} ("${columns.join('", "')}") values (${values.join(", ")})${upsertClause(table, rows[0], "blob", key, summed)}`,
        given,
        (row) => bound.map((column) => row[column]),
      );
    },
  };
}
