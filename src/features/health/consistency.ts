import { type RawBuilder, sql } from "kysely";
import { versionedTables } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";

/** A rule that no row of a table, called `r`, may break. */
interface Rule {
  table: string;
  fault: string;
  broken: RawBuilder<unknown>;
}

const column = (name: string): RawBuilder<unknown> => sql.ref(`r.${name}`);

/** A scalar look-up, which neither database can turn into a join that reads a whole table for each row. */
function lacks(table: string, name: string, more: RawBuilder<unknown> = sql``): RawBuilder<unknown> {
  return sql`${column(name)} is not null and (select 1 from ${sql.table(table)} t
    where t.project_id = r.project_id and t.id = ${column(name)} ${more} limit 1) is null`;
}

export function referenceRules({ session }: View): Rule[] {
  return versionedTables(session).flatMap(({ name: table, references }) =>
    references.map(([name, target]) => ({
      table,
      fault: `${name} names a missing row of ${target}`,
      broken: sql`r.removed_in is null and ${lacks(target, name, sql`and t.removed_in is null`)}`,
    })),
  );
}

export function journalRules({ session, project }: View): Rule[] {
  const tables = versionedTables(session).map(({ name }) => name);
  const unknownChange = (table: string, name: string): Rule => ({
    table,
    fault: `${name} names a change that the journal lacks`,
    broken: lacks("changes", name),
  });
  return [
    ...["changes", ...tables].map((table) => ({
      table,
      fault: "the id lies beyond the project's counter",
      broken: sql`r.id > ${project.counter}`,
    })),
    ...["parent_id", "undone_by"].map((name) => unknownChange("changes", name)),
    ...tables.flatMap((table) => [
      unknownChange(table, "added_in"),
      unknownChange(table, "removed_in"),
      {
        table,
        fault: "two versions overlap",
        broken: sql`(r.removed_in <= r.added_in or (select min(t.added_in) from ${sql.table(table)} t
          where t.project_id = r.project_id and t.id = r.id and t.added_in > r.added_in)
          < coalesce(r.removed_in, ${project.counter + 1}))`,
      },
    ]),
  ];
}

/** A line for each rule that is broken. */
export async function breaches(
  { session, project }: View,
  rules: Rule[],
  onRule: (done: number, total: number) => void,
): Promise<string[]> {
  const lines: string[] = [];
  for (const [done, { table, fault, broken }] of rules.entries()) {
    onRule(done, rules.length);
    const query = sql<{ n: number; first: number }>`select count(*) as n, min(r.id) as first
      from ${sql.table(table)} r where r.project_id = ${project.id} and ${broken}`;
    const [found] = (await query.execute(session.sql)).rows;
    if (found?.n) lines.push(`in ${found.n} of ${table} (first id ${found.first}), ${fault}`);
  }
  return lines;
}
