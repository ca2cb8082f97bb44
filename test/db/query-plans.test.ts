import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { App } from "../../src/app.ts";
import { operations, profiles } from "../../src/catalog.ts";
import { Connection } from "../../src/db/sqlite/connection.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { seekingQueries } from "../support/cypher.ts";
import { scratchFolder } from "../support/scratch.ts";

/** These have a row or three for each project or member. */
const SMALL = /\b((deleted_)?projects|tokens|format|pending_scrubs|document_totals|vector_sets|json_each)\b/;

test("everyday calls on a new SQLite file seek their rows, and never read through a project", async () => {
  const app = await App.open(loadSettings({ home: scratchFolder(), embeddings: "none" }, {}), {});
  onTestFinished(() => app.close());
  const statements = vi.spyOn(Connection.prototype, "all");
  const caller = { client: "test", connection: "test", role: "agent" };
  const call = async (name, args) =>
    (
      await app.call(findOp([...operations, ...profiles.memory.tools, ...profiles.extraction.tools], name), args, {
        caller,
      })
    ).result;

  await call("ingest", { source: "chat", text: "Mira said that she lives in Porto." });
  await call("remember", {
    source: "chat",
    facts: [{ about: "Mira", relation: "lives_in", to: "Porto", quote: "lives in Porto" }],
  });
  await call("create_entities", { entities: [{ name: "Oskar", entityType: "person", observations: ["Rows"] }] });
  await call("add_observations", { observations: [{ entityName: "Oskar", contents: ["Sails"] }] });
  await call("search_nodes", { query: "sails" });
  await call("search_knowledge_graph", { query: "mira lives" });
  await call("search_concepts", { query: "place" });
  await call("open_nodes", { names: ["Mira"] });
  await call("open", { names: ["Mira"] });
  await call("explore", { from: "Mira", depth: 2 });
  for (const query of seekingQueries("Mira")) await call("cypher", { query });
  await call("recall", { query: "where does Mirra live" });
  await call("recall", { query: "sails", since: "2020" });
  for (const query of ["today", "what is coming up"]) await call("recall", { query });
  await call("remember", { handoff: "Rigging", facts: [{ about: "Sail", type: "task", text: "Mend", due: "2030" }] });
  await call("remember", { handoff: "Rigged", facts: [{ about: "me", text: "Never at night", rule: true }] });
  await call("ingest", { source: "evening", messages: [{ speaker: "User", text: "Good night" }] });
  await call("recall", {});
  await call("recall", { query: "sails", types: ["person"] });
  await call("revise", { edits: [{ action: "merge", name: "Oskar", into: "Mira" }] });
  const { change } = await call("forget", { names: ["Mira"], source: "chat" });
  await call("undo", { changes: [change] });

  const own = (name, args) => app.call(findOp(operations, name), args, { caller: { ...caller, role: "owner" } });
  const home = (to) => call("remember", { source: "chat", facts: [{ about: "Mira", relation: "lives_in", to }] });
  await own("pin", { ids: [(await home("Porto")).facts[0].id] });
  await own("reject", { ids: [(await home("Graz")).facts[0].id] });
  await own("keep", { ids: [(await home("Lyon")).facts[0].id] });
  await call("ingest", { source: "chat", text: "Mira lives in Graz." });

  const file = new DatabaseSync(app.settings.db);
  onTestFinished(() => file.close());
  // This one reads a batch, from where the last left off.
  const nextToCompare = /order by "added_in", "id" limit/;
  const steps = [...new Map(statements.mock.calls)]
    .filter(([sql]) => /^(select|update|delete)/.test(sql) && !nextToCompare.test(sql))
    .flatMap(([sql, parameters = []]) =>
      file
        .prepare(`explain query plan ${sql}`)
        .all(...parameters)
        .map(({ detail }) => ({ detail, sql })),
    );
  expect(steps.length).toBeGreaterThan(50);
  // "given" is one row of parameters, and "packed" the result of a bulk read, whose own steps are listed too.
  const sweeping =
    /^SCAN (?!substrings|CONSTANT ROW|given$|packed$)|\(project_id=\?\)|block=\?\)|\(project_id=\? AND \w+[<>]\?/;
  // This one reads a single row, at the end of the key.
  const latestChange = /^select "id", "at" from "changes" where "project_id" = \? order by "id" desc limit/;
  // This one reads at most 96 texts from a place in the key, to tell the project's languages.
  const sample = /^select "id", "text" from "\w+" where .* and "id" > \? order by "id" limit/;
  // This one reads the aliases, or the names, that begin with one word.
  const firstName =
    /^SEARCH (aliases|entities) USING INDEX \1_by_name_key \(project_id=\? AND name_key>\? AND name_key<\?\)/;
  // A question about a time reads the times of the whole journal, which have no index, and the facts written since.
  const toldThen = /^select "id", "at" from "changes" .* "at" < \?$|^select "id", "learned_in" as .* "added_in" >= /;
  // A briefing, and the list that follows it, read the newest rows up to a limit, and count facts up to one.
  const newestFew = /order by ("learned_in" desc, )?"(id|p"\."newer_id)" desc limit \+\?$|limit \+\?\) as "found"$/;
  // This one reads an index that holds nothing but rules.
  const onlyRules = /^select \* from "facts" .* and "rule" > 0$/;
  const others = steps.filter(
    ({ detail, sql }) =>
      ![latestChange, sample, toldThen, newestFew, onlyRules].some((text) => text.test(sql)) && !firstName.test(detail),
  );
  expect(others.filter(({ detail }) => sweeping.test(detail) && !SMALL.test(detail))).toEqual([]);
});
