// Cypher beside the SQL that a person would write for the same answer, and beside a call that does little.
import { deepStrictEqual } from "node:assert";
import { DatabaseSync } from "@photostructure/sqlite";
import { Random } from "../random.mjs";
import { alone, count, figure } from "../report.mjs";
import { median, TIMED_CALLS, WARM_UP_CALLS } from "../timing.mjs";

const SIZE = 100_000;
const TIMES = 3;
const SCAN_SECONDS = 0.8;

/** Filters that no index serves, so each looks at every fact. */
const SCANS = {
  "a function of the text": "MATCH (f:Fact) WHERE size(f.text) > 100 RETURN f",
  "a regular expression": "MATCH (f:Fact) WHERE f.text =~ '(?i).*tea .*piano.*' RETURN count(f)",
  "a comparison on relationships": "MATCH ()-[r]->() WHERE r.validFrom > '2020' RETURN count(r)",
};

const entity = (alias, id) =>
  `entities ${alias} on ${alias}.project_id = a.project_id and ${alias}.id = ${id}
   and ${alias}.removed_in is null and ${alias}.hidden = 0`;
const relation = (alias, from) =>
  `facts ${alias} on ${alias}.project_id = a.project_id and ${alias}.subject_id = ${from} and ${alias}.removed_in is null
   and coalesce(${alias}.valid_from_ms, :now) <= :now and coalesce(${alias}.valid_until_ms, :now + 1) > :now`;

const QUESTIONS = {
  "a name and two hops": {
    query: "MATCH (a:Entity {name: $name})-->(b:Entity)-->(c:Entity) RETURN b.name, c.name",
    sql: `select b.name as b, c.name as c from entities a
      cross join ${relation("r", "a.id")} cross join ${entity("b", "r.object_id")}
      cross join ${relation("s", "b.id")} and s.id != r.id cross join ${entity("c", "s.object_id")}
      where a.project_id = :project and a.name_key = :key and a.name = :name and a.removed_in is null and a.hidden = 0`,
    bind: ({ name, name_key }) => ({ name, key: name_key, now: Date.now() }),
  },
  // The tally that every write keeps is the fastest way to this answer, far faster than grouping the entities.
  "a count by type": {
    query: "MATCH (n:Entity) RETURN n.type, count(*)",
    sql: "select name, uses from labels where project_id = :project and kind = 'type'",
    bind: () => ({}),
  },
};

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

export async function cypher(workspace) {
  const stores = await workspace.stores(SIZE);
  const server = await workspace.startNative(stores, { CAIRN_TOOLSETS: "cypher" });
  const file = new DatabaseSync(stores.db, { readOnly: true });
  const { id: project } = file.prepare("select id from projects").get();
  const entities = file.prepare("select name, name_key from entities where removed_in is null").all();
  const random = new Random("cypher");
  const [rows, notes] = [[], []];
  try {
    for (const [title, { query, sql, bind }] of Object.entries(QUESTIONS)) {
      const statement = file.prepare(sql);
      const samples = { cypher: [], sql: [], open: [] };
      for (let round = 0; round < WARM_UP_CALLS + TIMED_CALLS; round++) {
        const start = random.pick(entities);
        const asked = await server.call("cypher", { query, parameters: { name: start.name } });
        const began = performance.now();
        const expected = statement.all({ project, ...bind(start) });
        samples.sql.push({ ms: performance.now() - began });
        samples.cypher.push(asked);
        samples.open.push(await server.call("open", { names: [random.pick(entities).name] }));
        deepStrictEqual(sorted(asked.answer.rows), sorted(expected.map(Object.values)));
      }
      const [own, direct, open] = Object.values(samples).map((all) => median(all.slice(WARM_UP_CALLS)));
      const ratio = own / (direct + open);
      const target = `at most ${TIMES} × (SQL + \`open\`)`;
      rows.push(
        alone(`cypher, ${count(SIZE)} entities: ${title}`, { value: ratio, unit: "×", target, met: ratio <= TIMES }),
      );
      notes.push(
        `Cypher, ${title}: ${figure(own)} ms, beside ${figure(direct)} ms of SQL and ${figure(open)} ms for \`open\`.`,
      );
    }
    for (const [title, query] of Object.entries(SCANS)) {
      const calls = [];
      while (calls.length < 5) calls.push(await server.call("cypher", { query }));
      const value = median(calls) / 1000;
      const judged = { value, unit: "s", target: `under ${SCAN_SECONDS} s`, met: value < SCAN_SECONDS };
      rows.push(alone(`cypher, a filter over all facts of ${count(SIZE)} entities: ${title}`, judged));
    }
    const { ms } = await server.call("cypher_schema", {});
    notes.push(`Cypher's answers were checked against the SQL's. \`cypher_schema\` took ${figure(ms)} ms.`);
    return { rows, notes };
  } finally {
    file.close();
    await server.close();
  }
}
