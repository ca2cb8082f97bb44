import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { oldLearningFile, openTutor, runOnFile } from "../../support/learning-server.ts";
import { parseMermaid } from "../../support/mermaid.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { sharedPath, sharedTest } from "../../support/shared.ts";

const ids = (nodes) => nodes.map(({ id }) => id);
const NOTHING = { entities: 0, observations: 0, relations: 0 };

function inZone(zone: string) {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Times as UTC milliseconds. The file's form with a `T` is `offset` from UTC. */
const timed = (row, offset = "Z") =>
  Object.fromEntries(
    Object.entries(row).map(([key, value]: [string, string]) => [
      key,
      key.endsWith("_at") && value ? Date.parse(value.includes("T") ? value + offset : `${value}Z`) : value,
    ]),
  );

describe.each(databases)("the learning server's file, into $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    return { tutor: await openTutor(db), owner: await actAs("owner", db) };
  }

  sharedTest("comes in whole, once, untouched, and goes with one undo", async () => {
    inZone("Asia/Kolkata");
    const bytes = readFileSync(sharedPath("samples/learning.db"));
    const file = scratchFile("learning.db", bytes);
    const old = new DatabaseSync(scratchFile("read.db", bytes));
    const [nodes, edges, reviews] = ["nodes", "edges", "review_history"].map((table) =>
      old
        .prepare(`select * from ${table} order by rowid`)
        .all()
        .map((row) => timed(row, "+05:30")),
    );
    old.close();
    const { tutor, owner } = await start();

    const { dryRun, ...rehearsed } = await owner.call("import", { file, dryRun: true });
    expect([dryRun, await tutor.nodes()]).toEqual([true, []]);
    const { change, ...summary } = await owner.call("import", { file });
    expect(summary).toEqual(rehearsed);
    expect(summary).toMatchObject({ added: { entities: 18, relations: 19 }, reviews: { added: 20 }, skipped: [] });

    const stored = await tutor.nodes();
    for (const { tags, misconceptions, ...node } of nodes) {
      const lists = { tags: JSON.parse(tags ?? "[]"), misconceptions: JSON.parse(misconceptions ?? "[]") };
      expect(timed(stored.find(({ id }) => id === node.id))).toEqual({ ...node, ...lists });
      const walk = await tutor.call("read_subgraph", { center_node: node.id, depth: 1, direction: "upstream" });
      expect(walk.edges.map((edge) => timed(edge))).toEqual(edges.filter((edge) => edge.target_id === node.id));
    }
    const topics = await tutor.app.runtime.db.read(({ sql }) =>
      sql.selectFrom("topics").selectAll().orderBy("entity_id").execute(),
    );
    expect(topics.map(({ slug }) => slug)).toEqual(ids(nodes));
    expect(await tutor.reviews()).toMatchObject(
      reviews.map(({ id: _, node_id, misconception_detected: misconception, ...review }) => ({
        ...review,
        misconception,
        entity_id: topics.find(({ slug }) => slug === node_id).entity_id,
      })),
    );
    const states = await tutor.app.runtime.db.read(({ sql }) => sql.selectFrom("progress").selectAll().execute());
    for (const { review_count, stability } of states) expect(stability > 0).toBe(review_count > 0);

    inZone("America/Lima");
    const again = await owner.call("import", { file });
    expect([again.change, again.added, again.reviews]).toMatchObject([undefined, NOTHING, { added: 0, known: 20 }]);
    expect(readFileSync(file).equals(bytes)).toBe(true);
    expect(readdirSync(dirname(file))).toEqual(["learning.db"]);
    await owner.call("undo", { changes: [change] });
    expect([await tutor.nodes(), await tutor.reviews()]).toEqual([[], []]);
  });

  test("may hold cycles, bad JSON, shared names, loose ends and times on both sides of a clock change", async () => {
    inZone("Europe/Berlin");
    const file = oldLearningFile(`
      INSERT INTO nodes (id, concept, tags, misconceptions, last_reviewed_at, next_review_at) VALUES
        ('goal', 'Goal', '["a"', '', '2025-03-29T12:00:00.250000', '2025-03-31T12:00:00'),
        ('a', 'Twin', '{"a":1}', 'null', NULL, 'soon'), ('b', 'Twin', NULL, '["x"]', NULL, NULL),
        ('base', 'Base', '', '7', NULL, NULL);
      INSERT INTO edges (source_id, target_id, relation_type) VALUES ('a', 'b', 'prerequisite'),
        ('b', 'a', 'prerequisite'), ('b', 'goal', 'prerequisite'), ('base', 'a', 'prerequisite'), ('gone', 'a', 'builds_on');
      INSERT INTO review_history (node_id, quality) VALUES ('a', 3), ('a', 3), ('gone', 4)`);
    const { tutor, owner } = await start();
    expect(await owner.call("import", { file })).toMatchObject({
      added: { entities: 4, relations: 4 },
      reviews: { added: 2 },
      skipped: [
        { file: "edges", line: 5 },
        { file: "review_history", line: 3 },
      ],
    });
    expect((await owner.call("import", { file })).change).toBeUndefined();
    expect(await tutor.nodes()).toMatchObject([
      { id: "base", tags: [], misconceptions: [] },
      { id: "goal", tags: [], last_reviewed_at: "2025-03-29T11:00:00.250", next_review_at: "2025-03-31T10:00:00" },
      { id: "a", concept: "Twin", tags: [], misconceptions: [], next_review_at: null },
      { id: "b", concept: "Twin", tags: [], misconceptions: ["x"], created_at: "2025-01-02T03:04:05" },
    ]);
    const { path, mermaid } = await tutor.call("get_learning_path", { target_concept: "Goal" });
    expect(ids(path).join()).toMatch(/^base,(a,b|b,a),goal$/);
    expect((await parseMermaid(mermaid)).edges).toHaveLength(4);
    expect(ids((await tutor.call("get_learning_path", { target_concept: "a" })).path).join()).toMatch(
      /^(base,b|b,base),a$/,
    );
  });

  test("joins a project in use, and later brings only what is newer", async () => {
    const file = oldLearningFile(`
      INSERT INTO nodes (id, concept, mastery_level) VALUES ('sets', 'Sets', 0.2), ('node', '数学', 0.3), ('rust', 'Rust', 0.4);
      INSERT INTO edges (source_id, target_id, relation_type) VALUES ('sets', 'node', 'prerequisite')`);
    const { tutor, owner } = await start();
    await tutor.add("Sets", "物理");
    await tutor.update("Sets", { mastery_level: 0.9 });
    await owner.call("remember", { facts: [{ about: "Rust", type: "language", text: "Has a borrow checker" }] });
    await owner.call("import", { file });
    await owner.call("revise", { edits: [{ action: "rename", name: "Rust", newName: "Rustlang" }] });
    expect((await owner.call("import", { file })).change).toBeUndefined();

    runOnFile(
      file,
      `UPDATE nodes SET mastery_level = 0.7, difficulty = 0.1, updated_at = '2025-02-01 00:00:00' WHERE id = 'node';
       INSERT INTO review_history (node_id, quality, reviewed_at) VALUES ('node', 5, '2025-02-01 00:00:00')`,
    );
    expect(await owner.call("import", { file })).toMatchObject({ added: NOTHING, reviews: { added: 1 } });
    expect(await tutor.nodes()).toMatchObject([
      { id: "rust", concept: "Rustlang", mastery_level: 0.4 },
      { id: "sets", mastery_level: 0.9 },
      { id: "node_2", concept: "数学", mastery_level: 0.7, difficulty: 0.1 },
      { id: "node", concept: "物理", mastery_level: 0 },
    ]);
    expect(ids((await tutor.call("get_learning_path", { target_concept: "数学" })).gaps)).toEqual(["node_2"]);
    expect((await tutor.call("read_subgraph", { center_node: "Sets" })).edges).toMatchObject([{ target_id: "node_2" }]);
  });

  test("reports progress, resumes after a stop, and is still one change", async () => {
    const file = oldLearningFile(`
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 700)
      INSERT INTO nodes (id, concept) SELECT 't' || i, 'Topic ' || i FROM n;
      INSERT INTO edges (source_id, target_id, relation_type) VALUES ('t1', 't700', 'prerequisite');
      INSERT INTO review_history (node_id, quality) VALUES ('t1', 4), ('t700', 4)`);
    const { tutor, owner } = await start();
    const whole = { added: { entities: 700, relations: 1 }, reviews: { added: 2 } };
    expect(await owner.call("import", { file, dryRun: true })).toMatchObject(whole);
    const onProgress = vi.fn(() => {
      throw new Error("Stopped");
    });
    await owner.failure("import", { file }, { onProgress });
    expect(onProgress).toHaveBeenCalledWith({ message: "Importing", done: expect.any(Number), total: 701 });
    const { total_concepts: first } = await tutor.call("get_statistics");
    expect(first).toBeGreaterThan(0);

    const { change, added } = await owner.call("import", { file });
    expect(added).toMatchObject({ entities: 700 - first, relations: 1 });
    expect(await tutor.reviews()).toHaveLength(2);
    await owner.call("undo", { changes: [change] });
    expect(await tutor.nodes()).toEqual([]);
  });

  test("is adopted once into a project of its own, even if it comes later, changes or goes", async () => {
    const [db, path] = [await createDatabase(), join(scratchFolder(), "knowledge.db")];
    async function restart() {
      const tutor = await openTutor(db, path);
      const found = ids(await tutor.nodes());
      await tutor.close();
      return { found, log: tutor.log(), project: tutor.app.runtime.defaultProject };
    }
    const { project, found } = await restart();
    expect([project, found, existsSync(path)]).toEqual([expect.stringMatching(/^learning-/), [], false]);
    oldLearningFile("INSERT INTO nodes (id, concept) VALUES ('a', 'A')", path);
    expect(await restart()).toEqual({ project, found: ["a"], log: expect.stringContaining("Imported") });
    expect(await restart()).toEqual({ project, found: ["a"], log: "" });
    runOnFile(path, "INSERT INTO nodes (id, concept, description) VALUES ('b', 'B', hex(zeroblob(4096)))");
    expect(await restart()).toEqual({ project, found: ["a"], log: expect.stringContaining("has changed") });
    await (await actAs("owner", db, { project })).call("import", { file: path });
    expect(await restart()).toEqual({ project, found: ["a", "b"], log: "" });
    rmSync(path);
    expect(await restart()).toEqual({ project, found: ["a", "b"], log: "" });
  });
});

test("the learning profile finds the file at the original's default path, and names its project", async () => {
  const home = scratchFolder();
  mkdirSync(join(home, ".knowledge_graph"));
  oldLearningFile("INSERT INTO nodes (id, concept) VALUES ('a', 'A')", join(home, ".knowledge_graph/knowledge.db"));
  const server = await connect({ home, profile: "learning" });
  expect((await server.call("get_statistics")).total_concepts).toBe(1);
  await expect.poll(server.stderr).toMatch(/learning-\w{6}/);
});
