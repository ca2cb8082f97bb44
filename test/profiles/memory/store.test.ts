import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, memoryJsonl, relation } from "../../support/graph.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const graph = {
  entities: [entity("Ada", ["Keeps bees"], "person"), entity("Hive 3")],
  relations: [relation("Ada", "tends", "Hive 3")],
};
const content = memoryJsonl(graph.entities, graph.relations);
const empty = { entities: [], relations: [] };
const serve = (db: string, file: string, options = {}) =>
  connect({ db, profile: "memory", env: { MEMORY_FILE_PATH: file }, ...options });

describe.each(databases)("MEMORY_FILE_PATH on $name", ({ createDatabase }) => {
  test("is imported once and never written", async () => {
    const [db, file] = [await createDatabase(), scratchFile("memory.jsonl", content)];
    const modified = statSync(file).mtimeMs;

    const first = await serve(db, file);
    expect(await first.call("read_graph")).toEqual(graph);
    await first.call("delete_entities", { entityNames: ["Ada"] });
    await first.call("create_entities", { entities: [entity("Bo")] });
    await first.close();

    const second = await serve(db, file);
    expect(await second.call("read_graph")).toEqual({ entities: [entity("Hive 3"), entity("Bo")], relations: [] });
    await second.close();

    expect(second.stderr()).not.toMatch(/changed/i);
    expect(readFileSync(file, "utf8")).toBe(content);
    expect(statSync(file).mtimeMs).toBe(modified);
    expect(readdirSync(dirname(file))).toEqual(["memory.jsonl"]);
  });

  test("warns when the file has changed since, and does not import it again", async () => {
    const [db, file] = [await createDatabase(), scratchFile("memory.jsonl", content)];
    await (await serve(db, file)).call("read_graph");
    appendFileSync(file, `\n${memoryJsonl([entity("Latecomer")])}`);

    const server = await serve(db, file);
    expect(await server.call("read_graph")).toEqual(graph);
    await expect.poll(server.stderr).toMatch(/changed/i);
    expect(server.stderr()).toContain(file);
  });

  test("gives each file a project of its own, named on stderr, even a file that does not exist", async () => {
    const db = await createDatabase();
    const folder = scratchFolder();
    const [existing, absent, plain] = await Promise.all([
      serve(db, scratchFile("memory.jsonl", content)),
      serve(db, join(folder, "not/yet/memory.jsonl")),
      connect({ db, profile: "memory" }),
    ]);

    expect(await absent.call("read_graph")).toEqual(empty);
    await absent.call("create_entities", { entities: [entity("Bo")] });
    expect(await existing.call("read_graph")).toEqual(graph);
    expect(await plain.call("read_graph")).toEqual(empty);
    expect(readdirSync(folder)).toEqual([]);

    const { projects } = await cairnJson(["status"], { db });
    const own = projects.map(({ name }) => name).filter((name) => name !== "personal");
    expect(own).toHaveLength(2);
    for (const name of own) expect(existing.stderr() + absent.stderr()).toContain(name);
  });

  test("goes into the project that --project names", async () => {
    const db = await createDatabase();
    const server = await serve(db, scratchFile("memory.jsonl", content), { project: "apiary" });
    expect(await server.call("read_graph")).toEqual(graph);

    expect((await cairnJson(["status"], { db, project: "apiary" })).counts).toMatchObject({ entities: 2, facts: 2 });
  });

  test("is imported whole, and once, when two windows start together", async () => {
    const [db, file] = [await createDatabase(), scratchFile("memory.jsonl", content)];
    const read = async () => (await serve(db, file)).call("read_graph");

    expect(await Promise.all([read(), read()])).toEqual([graph, graph]);
  });

  test("serves the good lines of a damaged file, and warns of the bad one", async () => {
    const damaged = `${memoryJsonl(graph.entities)}\n{"type":"entity","na\n${memoryJsonl([], graph.relations)}`;
    const file = scratchFile("memory.jsonl", damaged);
    const server = await serve(await createDatabase(), file);

    expect(await server.call("read_graph")).toEqual(graph);
    await expect.poll(server.stderr).toMatch(/lines? 3\b/i);
    await server.call("create_entities", { entities: [entity("Bo")] });
    expect(readFileSync(file, "utf8")).toBe(damaged);
  });
});
