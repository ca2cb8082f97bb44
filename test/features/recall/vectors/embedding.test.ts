import { cpSync, readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../../support/connect.ts";
import { databases } from "../../../support/databases.ts";
import { embeddingsServer, wordVector } from "../../../support/embeddings-server.ts";
import { entity, linesOf, range, recall, remember } from "../../../support/graph.ts";
import { embedderFolder, localModelEnv, modelTest } from "../../../support/models.ts";
import { actAs } from "../../../support/owner.ts";
import { cairn, cairnJson, launch } from "../../../support/process.ts";
import { scratchFolder } from "../../../support/scratch.ts";

const soon = (read) => expect.poll(read, { timeout: 40_000, interval: 100 });
const progress = async (server) => (await server.call("status")).embeddings;
const caughtUp = (server) => soon(() => progress(server)).toMatchObject({ waiting: 0 });
const texts = async (...args) => (await recall(...args)).map(({ text }) => text);
const sent = (model) => model.requests.flatMap(({ input }) => input);
const notes = (length, words = "entry") => range(length).map((n) => ({ about: "Log", text: `${words} n${n}` }));

/** A model to which these texts mean the same, though they share no word. */
const alike = (pattern, axis = 0) => ({
  vector: (text) => (pattern.test(text) ? [...Array(axis).fill(0), 1] : undefined),
});
const DIET = /sesame|food/;
const allergy = { about: "Mira", text: "is allergic to sesame" };

async function seed(db, facts) {
  const server = await connect({ db });
  await remember(server, ...facts);
  await server.close();
}

describe.each(databases)("embeddings on $name", ({ createDatabase }) => {
  test("a fact remembered a moment ago is found by meaning, from one command to the next", async () => {
    const options = { db: await createDatabase(), env: (await embeddingsServer(alike(DIET))).env };
    await cairnJson(["remember", allergy.about, allergy.text], options);
    const found = await cairnJson(["recall", "what food to avoid"], options);
    expect(found.results[0].text).toBe(allergy.text);
    expect(found.notices).toBeUndefined();
  });

  test("many recalls can wait for the model at once, with no warning from Node", async () => {
    const warn = vi.spyOn(process, "emitWarning");
    onTestFinished(() => warn.mockRestore());
    const { env } = await embeddingsServer(alike(DIET));
    const owner = await actAs("owner", await createDatabase(), { env, embeddings: env.CAIRN_EMBEDDINGS });
    await remember(owner, allergy);
    await texts(owner, "food");
    const found = await Promise.all(range(40).map((n) => texts(owner, `food ${n}`)));
    expect(found).toEqual(range(40).map(() => [allergy.text]));
    expect(warn).not.toHaveBeenCalled();
  });

  test("a recall embeds the newest of a long backlog and names the rest; index does all, in every project", async () => {
    const db = await createDatabase();
    await seed(db, [...notes(400), allergy]);
    await cairnJson(["remember", "Oskar", "rows"], { db, project: "work" });
    expect(await cairnJson(["index"], { db })).toEqual({ embedded: 0, refused: 0 });

    const { env } = await embeddingsServer(alike(DIET));
    const found = await cairnJson(["recall", "food"], { db, env });
    expect(found.results[0].text).toBe(allergy.text);
    expect(found.notices).toEqual([expect.stringMatching(/387 items.*cairn index/)]);
    expect(await cairnJson(["index"], { db, env })).toMatchObject({ embedded: 389 });
    expect((await cairn(["status"], { db, env })).stdout).toMatch(/openai:stand-in.* 403 items embedded, 0 waiting/);
  });

  test("a forgotten entity's facts are no longer found by meaning, until undo", async () => {
    const server = await connect({ db: await createDatabase(), env: (await embeddingsServer(alike(DIET))).env });
    await remember(server, allergy, { about: "Oskar", text: "rows" });
    expect(await texts(server, "food")).toEqual([allergy.text]);
    const { change, missing } = await server.call("forget", { names: ["Mira", "Mirra"] });
    expect(missing).toEqual(["Mirra"]);
    expect(await texts(server, "food")).toEqual([]);
    expect(await progress(server)).toMatchObject({ embedded: 2, waiting: 0 });
    await server.call("undo", { changes: [change] });
    expect(await texts(server, "food")).toEqual([allergy.text]);
  });

  test("facts with one vector stay apart, and remember names those in nearly the same words", async () => {
    const server = await connect({ db: await createDatabase(), env: (await embeddingsServer(alike(/./))).env });
    const lines = ["backups are encrypted", "backups are not encrypted", "invoice due 3 May", "invoice due 8 May"];
    const outcomes = [];
    for (const text of lines) outcomes.push(...(await remember(server, { about: "Ops", text })).facts);
    await caughtUp(server);
    expect((await linesOf(server, "Ops")).sort()).toEqual(lines);
    const named = (index) => [{ id: outcomes[index].id, text: lines[index] }];
    expect(outcomes.map(({ similar }) => similar)).toEqual([undefined, named(0), undefined, named(2)]);
  });

  test("similar leaves out other entities and ended facts, and is found among very many", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(server, ...notes(400), { about: "Mira", text: "Prefers green tea in the morning" });
    const { ids } = await remember(
      server,
      { about: "Log", text: "Prefers green tea in the mornings" },
      { about: "Log", text: "Prefers green tea each morning", validUntil: "2020-01-01" },
      { about: "Log", relation: "works_at", to: "Brightloom" },
    );
    const { facts } = await remember(
      server,
      { about: "Log", text: "In the morning, prefers green tea" },
      { about: "Log", relation: "works_for", to: "Brightloom" },
      { about: "Log", relation: "works_for", to: "Mira" },
    );
    expect(facts.map(({ similar }) => similar?.map(({ id }) => id))).toEqual([[ids[0]], [ids[2]], undefined]);
  });

  test("a hanging model and 10,000 waiting facts hold up no start, write, recall or exit", async () => {
    const db = await createDatabase();
    await seed(db, notes(9999));
    const model = await embeddingsServer({ fault: "hang" });
    const env = { ...model.env, CAIRN_LOG: "debug" };
    const { child, output, finished } = launch([], { db, env });
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } });
    send(2, "tools/list", {});
    await soon(() => sent(model)[0]).toBe("entry n9998");
    send(3, "tools/call", { name: "remember", arguments: { facts: [allergy] } });
    await soon(() => output.stdout).toContain("added");
    send(4, "tools/call", { name: "recall", arguments: { query: "sesame" } });
    child.stdin.end();

    const { code, stdout } = await finished;
    expect(code).toBe(0);
    const replies = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(replies.map(({ jsonrpc, id }) => `${jsonrpc} ${id}`)).toEqual(["2.0 1", "2.0 2", "2.0 3", "2.0 4"]);
    expect(replies[3].result.structuredContent).toMatchObject({
      results: [{ text: allergy.text }],
      notices: [expect.stringMatching(/words only.*did not answer in time/)],
    });
  });

  test("each model has its own vectors, and embedding again resumes after a kill", async () => {
    const db = await createDatabase();
    await seed(db, [allergy, { about: "Oskar", text: "rows" }, ...notes(100)]);
    const model = await embeddingsServer({ dimensions: 384, ...alike(DIET) });
    const using = (name) => ({ db, env: { ...model.env, CAIRN_EMBEDDINGS: `openai:${name}` } });
    expect(await cairnJson(["index"], using("a"))).toMatchObject({ embedded: 105 });
    model.dimensions = 768;
    expect(await cairnJson(["index"], using("b"))).toMatchObject({ embedded: 105 });

    // Where b put the allergy, c puts rowing.
    Object.assign(model, alike(/rows|boats/), { faults: [false], fault: "hang", requests: [] });
    const killed = await connect(using("c"));
    await soon(() => model.requests.length).toBe(2);
    expect(await progress(killed)).toMatchObject({ embedded: 32, waiting: 73 });
    killed.kill();

    const [done] = model.requests;
    Object.assign(model, { fault: undefined, faults: [], requests: [] });
    const server = await connect(using("c"));
    await caughtUp(server);
    expect(sent(model).filter((text) => done.input.includes(text))).toEqual([]);
    expect(await texts(server, "boats")).toEqual(["rows"]);
    expect(await texts(server, "sesame")).toEqual([allergy.text]);
    expect(await cairnJson(["index", "--prune"], using("c"))).toMatchObject({ embedded: 0, pruned: 210 });
    expect(await texts(server, "boats")).toEqual(["rows"]);
  });

  test("in an outage writes succeed and recall says that it used words; vectors follow later", async () => {
    const model = await embeddingsServer({ ...alike(DIET), fault: 503 });
    const server = await connect({ db: await createDatabase(), env: model.env });
    await remember(server, allergy);
    expect(await server.call("recall", { query: "sesame" })).toMatchObject({
      results: [{ text: allergy.text }],
      notices: [expect.stringMatching(/words only.*503/)],
    });
    await soon(() => progress(server)).toMatchObject({ waiting: 2, refused: 0, problem: expect.stringMatching(/503/) });

    model.fault = undefined;
    await caughtUp(server);
    expect(await texts(server, "food")).toEqual([allergy.text]);
    expect(model.requests.filter((request) => request.model !== "stand-in" || request.authorization)).toEqual([]);
  });

  test("a text that the model refuses holds up no other, and index tries it again", async () => {
    const db = await createDatabase();
    await seed(db, notes(20));
    const model = await embeddingsServer({ vector: (text) => (text.endsWith("n7") ? [0] : undefined) });
    const options = { db, env: model.env };
    expect(await cairnJson(["index"], options)).toMatchObject({ embedded: 20, refused: 1 });
    expect((await cairnJson(["recall", "n7"], options)).results[0].text).toBe("entry n7");
    model.vector = undefined;
    expect(await cairnJson(["index"], options)).toMatchObject({ embedded: 1, refused: 0 });
  });

  test("two processes share a backlog", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer();
    const [server] = await Promise.all([connect({ db, env: model.env }), connect({ db, env: model.env })]);
    await remember(server, ...notes(1500));
    await caughtUp(server);
    expect(new Set(sent(model)).size).toBe(1501);
    // One batch may be taken over from a process that is slow.
    expect(sent(model).length).toBeLessThanOrEqual(1501 + 256);
  });

  test("a project with three passing mentions gets them, and nothing of a neighbour with 500", async () => {
    const db = await createDatabase();
    const vector = (text) => (/hobby/.test(text) ? [0.6, 0.8] : /deploy|release/.test(text) ? [1] : wordVector(text));
    const { env } = await embeddingsServer({ vector });
    const [clients, hobby] = await Promise.all(
      ["clients/api", "hobby/api"].map((project) => connect({ db, env, project })),
    );
    await remember(clients, ...notes(500, "deploy").map((fact) => ({ ...fact, about: "Config" })));
    const mentions = [
      "hobby site, deploy by hand",
      "hobby bot has no deploy yet",
      "deploy is a hobby chore on Sundays",
    ];
    await remember(hobby, ...mentions.map((text) => ({ about: "Config", text })));
    await caughtUp(clients);
    for (const query of ["deploy", "release"])
      expect((await texts(hobby, query, { limit: 5 })).sort()).toEqual(mentions.toSorted());
  });

  test("offline with no model, recall works by words and says so", async () => {
    const server = await connect({
      db: await createDatabase(),
      env: { CAIRN_EMBEDDINGS: "local", HF_HUB_OFFLINE: "1" },
    });
    await remember(server, allergy);
    expect(await server.call("recall", { query: "sesame" })).toMatchObject({
      results: [{ text: allergy.text }],
      notices: [expect.stringContaining("words only")],
    });
  });
});

test("the memory profile embeds only with a model that was chosen", async () => {
  const env = { CAIRN_EMBEDDINGS: undefined, HF_HUB_OFFLINE: "1" };
  const unchosen = await connect({ profile: "memory", env });
  await unchosen.call("create_entities", { entities: [entity("Mira", ["rows"])] });
  const chosen = await connect({ profile: "memory", env: { ...env, CAIRN_EMBEDDINGS: "local" } });
  await chosen.call("create_entities", { entities: [entity("Mira", ["rows"])] });
  await soon(chosen.stderr).toContain("Embedding has paused");
  expect(unchosen.stderr()).not.toMatch(/model|embedding/i);
});

modelTest("with a damaged model file, recall works by words and says so", async () => {
  const folder = join(scratchFolder(), "model");
  cpSync(embedderFolder, folder, { recursive: true });
  const weights = readdirSync(folder, { recursive: true }).find((name) => name.endsWith(".onnx"));
  truncateSync(join(folder, weights), 100_000);
  const server = await connect({ env: { ...localModelEnv, CAIRN_EMBEDDINGS: `local:${folder}` } });
  await remember(server, allergy);
  expect(await server.call("recall", { query: "sesame" })).toMatchObject({
    results: [{ text: allergy.text }],
    notices: [expect.stringContaining("words only")],
  });
});
