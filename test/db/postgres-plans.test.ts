import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { seekingQueries } from "../support/cypher.ts";
import { entity, range, relation } from "../support/graph.ts";
import { openProfile as openExtraction } from "../support/kg-memory.ts";
import { openProfile } from "../support/knowledgegraph.ts";
import { privatePostgres, runSql } from "../support/postgres.ts";

const EXPLAIN = ["log_min_duration=0", "log_analyze=on", "log_buffers=on", "log_format=json"];
const explained = ["session_preload_libraries=auto_explain", ...EXPLAIN.map((setting) => `auto_explain.${setting}`)];
const options = new URLSearchParams({ options: explained.map((setting) => `-c ${setting}`).join(" ") });

const nodesOf = (node) => [node, ...(node.Plans ?? []).flatMap(nodesOf)];

/** What each scan really read, from the plans that the server logged. */
function scansIn(log: string) {
  const plans = [...log.matchAll(/plan:\n(\t\{\n.*?\n\t\})\n/gs)].map(([, json]) => JSON.parse(json));
  return plans
    .filter((plan) => !/pg_|from format/.test(plan["Query Text"]))
    .flatMap((plan) =>
      nodesOf(plan.Plan)
        .filter((node) => /^(Seq|Index|Bitmap).* Scan$/.test(node["Node Type"]))
        .map((node) => ({
          sql: plan["Query Text"],
          through: node["Index Name"] ?? node["Node Type"],
          rows: (node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0)) * node["Actual Loops"],
        })),
    );
}

async function everydayCalls(db: string, project: string, round: string) {
  const [{ call }, profile] = await Promise.all([
    connect({ db, project, args: ["--toolsets", "cypher"] }),
    connect({ db, project, profile: "memory" }),
  ]);
  const [mira, oskar] = [`Mira${round}`, `Oskar${round}`];
  await call("ingest", { source: round, text: "She said that she lives in Porto." });
  await call("remember", {
    source: round,
    facts: [{ about: mira, relation: "lives_in", to: "Porto", quote: "lives in Porto" }],
  });
  await profile.call("create_entities", { entities: [entity(oskar, ["Rows"], "person")] });
  await profile.call("add_observations", { observations: [{ entityName: oskar, contents: ["Sails to Ærø"] }] });
  for (const query of ["sails to", "ær"]) {
    expect((await profile.call("search_nodes", { query })).entities).toMatchObject([{ name: oskar }]);
  }
  await profile.call("open_nodes", { names: [mira] });
  const tagged = await openProfile({ db, project });
  await tagged.say("add_tags", { updates: [{ entityName: oskar, tags: ["crew"] }] });
  for (const search of [{ query: "crew" }, { exactTags: ["crew"] }, { exactTags: ["crew", "cook"] }]) {
    expect(await tagged.names(search)).toEqual([oskar]);
  }
  const triples = await openExtraction({ db, project });
  expect(await triples.search(`${mira} lives`)).toMatchObject([{ searchTypes: ["entity", "relationship"] }]);
  await call("open", { names: [mira] });
  await call("explore", { from: mira, depth: 2 });
  for (const query of seekingQueries(mira)) await call("cypher", { query });
  expect((await call("recall", { query: "sails" })).results).toMatchObject([{ about: oskar }]);
  await call("recall", { query: "who lives in Portto" });
  await call("revise", { edits: [{ action: "merge", name: oskar, into: mira }] });
  const { change } = await call("forget", { names: [mira], source: round });
  await call("undo", { changes: [change] });
  await call("forget", { names: [mira] });
  return profile;
}

test("everyday calls on PostgreSQL seek their rows, with or without statistics, in a large project and a new one", async () => {
  const server = await privatePostgres({ autovacuum: "off" });
  const large = await openProfile({ db: server.url, project: "large" });
  for (const batch of range(2)) {
    const names = range(500).map((index) => `Crate ${batch}-${index}`);
    await large.say("create_entities", {
      entities: names.map((name) => ({ ...entity(name, [`Holds ${name}`]), tags: ["cargo"] })),
    });
    await large.say("create_relations", { relations: names.map((name) => relation(name, "under", names[0])) });
  }

  const db = `${server.url}?${options}`;
  await everydayCalls(db, "large", "before");
  await runSql(server.url, "ANALYZE");
  await everydayCalls(db, "large", "after");
  const newcomer = await everydayCalls(db, "new", "beside");
  expect((await newcomer.call("search_nodes", { query: "crate" })).entities).toEqual([]);

  const scans = scansIn(readFileSync(server.log, "utf8"));
  expect(scans.map(({ through }) => through)).toEqual(expect.arrayContaining(["substrings_by_gram", "postings_pkey"]));
  // This one reads a batch, from where the last left off.
  const nextToCompare = /order by "added_in", "id" limit/;
  const sweeping = scans
    .filter(({ rows, sql }) => rows > 100 && !nextToCompare.test(sql))
    .map(({ through, sql }) => `${through}: ${sql}`);
  expect([...new Set(sweeping)]).toEqual([]);
});
