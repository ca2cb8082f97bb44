import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { rowsOf } from "../../support/jobs.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

const BODY = "Zq7Wx9".repeat(6);
const KEY = `ghp_${BODY}`;
/** Also finds a key that was cut short. */
const TRACE = /Zq7Wx9|hunter22/i;

async function stored(db: string): Promise<string> {
  const tables = ["entities", "facts", "sources", "passages", "rejections", "topics"];
  return JSON.stringify(await Promise.all(tables.map((table) => rowsOf(db, `select * from ${table}`))));
}

function memoryFile(observations: string[]): string {
  const file = join(scratchFolder(), "memory.jsonl");
  writeFileSync(file, JSON.stringify({ type: "entity", name: "api", entityType: "service", observations }));
  return file;
}

describe.each(databases)("keys and passwords on $name", ({ createDatabase }) => {
  test("no native write stores one, and each points to cairn secret set", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const { facts } = await agent.call("remember", { facts: [..."abc"].map((text) => ({ about: "api", text })) });
    const notes = join(scratchFolder(), "notes");
    mkdirSync(notes);
    writeFileSync(join(notes, "db.md"), `---\ntitle: db\ntype: note\npermalink: db\n---\n- [access] Uses ${KEY}\n`);
    const writes: [string, object][] = [
      ["remember", { facts: [{ about: "api", text: `Deploys with ${KEY}` }] }],
      ["remember", { facts: [{ about: "api", relation: "uses", to: KEY, tags: [KEY] }], source: KEY }],
      ["remember", { facts: [{ about: "router", relation: "has_password", to: "hunter22" }] }],
      ["remember", { facts: [{ about: "Wifi password", text: "hunter22" }] }],
      ["revise", { edits: [{ action: "correct", id: facts[0].id, text: "Run mysql -uroot -phunter22" }] }],
      ["revise", { edits: [{ action: "rename", name: "router", newName: `router ${KEY}` }] }],
      ["keep", { ids: [facts[1].id], text: "Das Passwort ist hunter22" }],
      ["reject", { ids: [facts[2].id], reason: `It is ${KEY} now` }],
      ["ingest", { source: "https://mira:hunter22@wiki.example/a", text: "A page" }],
      ["skillSave", { name: "deploy", kind: "skill", description: `Uses ${KEY}` }],
      ["import", { file: notes }],
    ];
    for (const [name, input] of writes) {
      expect((await owner.call(name, input)).notices, name).toContainEqual(expect.stringContaining("cairn secret set"));
    }
    expect(await stored(db)).not.toMatch(TRACE);

    const text = "The password is kept in 1Password, and the API key is rotated every 90 days";
    expect(await agent.call("remember", { facts: [{ about: "ops", text }] })).not.toHaveProperty("notices");
    expect((await agent.call("open", { names: ["ops"] })).entities[0].facts).toMatchObject([{ text }]);
  });

  test("what a profile stores is exact for it, and masked in every native read, even where a text is cut", async () => {
    const db = await createDatabase();
    const profile = await connect({ db, args: ["--profile", "memory"] });
    const observations = [50, 100, 180, 280, 480].map((lead) => `Deploy ${"so ".repeat(lead / 3)}with ${KEY}`);
    await profile.call("create_entities", { entities: [{ name: "api", entityType: "service", observations }] });
    expect((await profile.call("read_graph", {})).entities[0].observations).toEqual(observations);

    const owner = await actAs("owner", db);
    const { changes } = await owner.call("history");
    await profile.call("create_entities", { entities: [{ name: KEY, entityType: "key", observations: [] }] });
    await profile.call("create_relations", { relations: [{ from: "api", relationType: "Deploys", to: KEY }] });
    const reads: [string, object][] = [
      ["recall", { query: "deploy" }],
      ["recall", {}],
      ["recall", { query: "deploy", maxTokens: 1 }],
      ["open", { names: ["api"] }],
      ["entity", { name: "api" }],
      ["history", { about: "api" }],
      ["history", {}],
      ["journal", {}],
      ["explore", { from: "api" }],
      ["change", { id: changes[0].id }],
      ["inbox", {}],
      ["cypher", { query: "MATCH (f:Fact) RETURN f, right(f.text, 20)" }],
      ["tidy", {}],
    ];
    for (const [name, input] of reads) {
      const reply = JSON.stringify(await owner.call(name, input));
      expect(reply, name).toContain("Deploy");
      expect(reply, name).not.toMatch(TRACE);
    }
    const { client } = await connect({ db });
    for (const uri of ["cairn://briefing", "cairn://entity/api"]) {
      const { text } = (await client.readResource({ uri })).contents[0];
      expect(text).toContain("with [redacted]");
      expect(text).not.toMatch(TRACE);
    }
  });

  test("facts that differ only in their secrets stay apart", async () => {
    const { db, agent } = await ownerAndAgent(await createDatabase());
    const statuses = async (...facts: object[]) =>
      (await agent.call("remember", { facts })).facts.map(({ status }) => status);
    const said = (value: string) => ({ about: "api", text: `Guest password: ${value}` });
    const linked = (to: string) => ({ about: "api", relation: "has_password", to });
    expect(await statuses(said("hunter22"), said("hunter223"), linked("hunter22"))).toEqual(Array(3).fill("added"));
    expect(await statuses(said("hunter224"), linked("hunter223"))).toEqual(["added", "added"]);
    expect(await statuses(said("[redacted]"), said("[redacted 3]"))).toEqual(["known", "known"]);
    expect(await stored(db)).not.toMatch(TRACE);
  });

  test("only the owner may export a secret", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await owner.call("import", { file: memoryFile([`Deploys with ${KEY}`]) });
    const to = (format: string) => ({ format, file: join(scratchFolder(), "out") });
    for (const format of ["cairn", "memory", "csv", "graphml", "markdown", "skills"])
      expect(await agent.failure("export", to(format)), format).toBe("forbidden");
    expect(readFileSync((await owner.call("export", to("memory"))).file, "utf8")).toContain(KEY);

    const [{ fix }] = (await owner.call("tidy", { kinds: ["secret"] })).findings;
    await owner.call(fix.operation, fix.input);
    expect(readFileSync((await agent.call("export", to("csv"))).file, "utf8")).not.toMatch(TRACE);
    expect(await agent.failure("export", to("cairn"))).toBe("forbidden");
  });

  test("an exact import says so, tidy lists it, and no server is sent it", async () => {
    const model = await embeddingsServer();
    const options = { env: model.env, embeddings: "openai:text-embedding-3-small" };
    const owner = await actAs("owner", await createDatabase(), options);
    const { notices } = await owner.call("import", { file: memoryFile([`Deploys with ${KEY}`]) });
    expect(notices).toEqual([expect.stringContaining("1 record with a key or password")]);
    await owner.call("index");
    expect(JSON.stringify(model.requests)).toContain("Deploys with [redacted]");

    const { findings } = await owner.call("tidy", { kinds: ["secret"] });
    expect(findings).toMatchObject([{ facts: [{ text: "Deploys with [redacted]" }] }]);
    await owner.call(findings[0].fix.operation, findings[0].fix.input);
    expect((await owner.call("tidy", { kinds: ["secret"] })).findings).toEqual([]);
  });

  test("a line typed into a vault is stored as it is, with a notice", async () => {
    const owner = await actAs("owner", await createDatabase());
    await owner.call("remember", { facts: [{ about: "api", text: "Deploys by hand" }] });
    const vault = join(scratchFolder(), "vault");
    await owner.call("export", { format: "markdown", file: vault });
    const note = join(vault, "api.md");
    writeFileSync(note, readFileSync(note, "utf8").replace("by hand", `with ${KEY}`));
    const { notices } = await owner.call("import", { file: vault });
    expect(notices).toContainEqual(expect.stringContaining("1 line with a key or password"));
  });

  test("a script's body and an older passage are listed with the command that erases them", async () => {
    const { db, owner } = await ownerAndAgent(await createDatabase());
    const script = { name: "push", kind: "script", description: "Pushes", body: `key = "${KEY}"` };
    expect((await owner.call("skillSave", script)).notices).toEqual([expect.stringContaining("cairn secret set")]);
    await owner.call("ingest", { source: "notes", text: "To log in" });
    await rowsOf(db, "update passages set text = 'To log in: mysql -phunter22'");
    expect(await stored(db)).toContain(KEY);
    const { node } = await owner.call("skillGet", { name: "push" });
    expect(node.text).toBe('key = "[redacted]"');
    expect(await owner.failure("skillSave", { name: "push", body: `${node.text}\nprint(1)` })).toBe("invalid_input");

    const { findings } = await owner.call("tidy", { kinds: ["secret"] });
    expect(findings.map(({ fix }) => fix)).toEqual([undefined, undefined]);
    await owner.call("erase", { ids: findings.map(({ reason }) => /cairn erase (\w+)/.exec(reason)[1]) });
    expect(await stored(db)).not.toMatch(TRACE);
  });
});
