import { existsSync, truncateSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";

const tell = (who, text: string, more = {}) => who.call("remember", { facts: [{ about: "Mira", text }], ...more });
const textsOf = async (who) =>
  (await who.call("open", { names: ["Mira"] })).entities[0].facts.map(({ text }) => text).sort();

describe.each(databases)("restore --replace on $name", ({ createDatabase }) => {
  async function storeWithBackup() {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const file = createSqliteFile();
    await tell(agent, "Prefers tea");
    await owner.call("backup", { file });
    return { db, owner, agent, file };
  }

  test("replaces the store under running processes, and what it kept brings it back", async () => {
    const { db, owner, agent, file } = await storeWithBackup();
    const { change } = await tell(agent, "Plays the harpsichord");
    const { kept } = await owner.call("restore", { file, replace: true });
    expect(await textsOf(agent)).toEqual(["Prefers tea"]);

    await tell(agent, "Owns a yacht");
    await expect(agent.call("undo", { changes: [change] })).rejects.toThrow();
    expect(await textsOf(agent)).toEqual(["Owns a yacht", "Prefers tea"]);
    expect(await cairnJson(["doctor"], { db })).toMatchObject({ problems: 0 });

    // Its vocabulary, which it keeps in memory, is built from the store as it is now.
    const server = await connect({ db, profile: "knowledgegraph", project: "personal" });
    const misspelt = async () =>
      JSON.stringify(await server.result("search_knowledge", { query: "harpsicord", searchMode: "fuzzy" }));
    expect(await misspelt()).not.toContain("harpsichord");
    const back = await cairn(["restore", kept, "--replace", "--as-owner"], { db });
    expect(back.stdout).toContain("What it replaced is kept in");
    expect(await textsOf(agent)).toEqual(["Plays the harpsichord", "Prefers tea"]);
    expect(await misspelt()).toContain("harpsichord");
  });

  test("every write made meanwhile is in the store or in what was kept", async () => {
    const { owner, agent, file } = await storeWithBackup();
    const written = [];
    let done = false;
    const restoring = owner.call("restore", { file, replace: true }).finally(() => (done = true));
    while (!done) {
      written.push(`Note ${written.length}`);
      await tell(agent, written.at(-1));
      await new Promise((next) => setTimeout(next, 20));
    }
    const before = await actAs("owner", (await restoring).kept);
    const all = [];
    for (const who of [before, agent]) all.push(...(await who.pages("open", { names: ["Mira"] })));
    const texts = all.flatMap(({ entities }) => entities[0].facts.map(({ text }) => text));
    expect(texts.filter((text) => text !== "Prefers tea").sort()).toEqual(written.sort());
  });

  test("a token that was revoked stays revoked", async () => {
    const db = await createDatabase();
    const file = createSqliteFile();
    const run = (...args: string[]) => cairnJson([...args, "--as-owner"], { db });
    const { id } = await run("token", "create", "--role", "reader");
    await run("backup", file);
    await run("token", "revoke", id);
    const revoked = await run("token", "list");
    await run("restore", file, "--replace");
    expect(await run("token", "list")).toEqual(revoked);
  });

  test("nothing changes for an agent, if the old store cannot be kept, or if the copy fails midway", async () => {
    const { owner, agent, file } = await storeWithBackup();
    await tell(agent, "Owns a yacht");
    expect(await agent.failure("restore", { file, replace: true })).toBe("forbidden");
    expect(await owner.failure("restore", { file })).toBe("target_not_empty");
    const keep = createSqliteFile();
    writeFileSync(keep, "taken");
    expect(await owner.failure("restore", { file, replace: true, keep })).toBe("file_exists");
    const backup = new DatabaseSync(file);
    backup.exec("create table extra (id integer primary key)");
    backup.close();
    expect(await owner.failure("restore", { file, replace: true, keep: `${keep}2` })).toBe("foreign_table");
    expect(existsSync(`${keep}2`)).toBe(true);
    expect(await textsOf(agent)).toEqual(["Owns a yacht", "Prefers tea"]);
  });

  test("a token that the backup lacks is kept, revoked, so that servers still need one", async () => {
    const { db, file } = await storeWithBackup();
    const { id } = await cairnJson(["token", "create", "--role", "reader", "--as-owner"], { db });
    const { stdout, stderr } = await cairn(["restore", file, "--replace", "--as-owner"], { db });
    expect(stdout + stderr).toContain(`Revoked 1 token that the backup lacks: ${id}`);
    const { tokens } = await cairnJson(["token", "list", "--as-owner"], { db });
    expect(tokens).toHaveLength(1);
    expect(JSON.stringify(tokens[0])).toMatch(/revoked/);
  });

  test("a backup that was cut short is to be copied again", async () => {
    const { owner, agent, file } = await storeWithBackup();
    truncateSync(file, 20_000);
    await expect(owner.call("restore", { file, replace: true })).rejects.toMatchObject({
      code: "database_damaged",
      fix: expect.stringContaining("copy it again"),
    });
    expect(await textsOf(agent)).toEqual(["Prefers tea"]);
  });
});
