import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const tell = (client, text: string, more = {}, project?: string) =>
  client.call("remember", { project, facts: [{ about: "User", text, ...more }] });
const about = async (client, project?: string) =>
  (await client.call("open", { project, names: ["User"] })).entities.flatMap(({ facts }) =>
    facts.map(({ text }) => text),
  );
const briefed = async (client, project?: string) =>
  (await client.call("recall", { project })).results.map(({ why, text }) => `${why}: ${text}`);
const chat = (text: string) => ({ source: text, messages: [{ speaker: "User", text }] });

describe.each(databases)("a member's User on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  async function laptop(habit: string, handoff: string) {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    await tell(owner, habit);
    await owner.call("remember", { handoff });
    const file = join(scratchFolder(), "laptop.jsonl");
    await cairn(["export", file, "--as-owner"], { db });
    return { db, owner, file };
  }
  const bring = async (client, path: string, project?: string) => {
    await client.call("import", { file: path, project });
    await client.runJobs();
  };

  test("stays hers when her store becomes a server's, and on the way back", async () => {
    const { db, owner } = await laptop("Allergic to nuts", "Half ported");
    const { notices } = await owner.call("tokenCreate", { role: "owner", user: "mira" });
    expect(notices.join()).toContain("first user");
    await owner.call("tokenCreate", { role: "owner", user: "ben" });
    const [mira, ben] = [await actAs("agent", db, { user: "mira" }), await actAs("agent", db, { user: "ben" })];
    expect([await about(ben), await briefed(ben)]).toEqual([[], []]);
    expect((await tell(ben, "Rows")).created).toEqual(["User (ben)"]);
    expect(await ben.failure("revise", { edits: [{ action: "merge", name: "User", into: "User (ben)" }] })).toBe(
      "invalid_input",
    );
    expect((await ben.call("recall", { query: "nuts" })).results).toMatchObject([{ whose: "mira" }]);
    expect(await briefed(mira)).toEqual(["user: Allergic to nuts", "hand-off: Half ported"]);
    expect((await tell(mira, "Hums")).created).toEqual([]);
    expect((await mira.call("remember", { handoff: "Ported" })).created).toEqual([]);
    for (const her of [mira, owner])
      expect(await briefed(her)).toEqual(["user: Allergic to nuts", "user: Hums", "hand-off: Ported"]);
  });

  test("is the importer's, in a new project and beside another member's", async () => {
    const [hers, his] = [await laptop("Hums", "Her place"), await laptop("Rows", "His place")];
    const db = await createDatabase();
    const [mira, ben] = [await actAs("owner", db, { user: "mira" }), await actAs("owner", db, { user: "ben" })];
    await bring(mira, hers.file);
    expect(await briefed(ben)).toEqual([]);
    for (const _ of ["once", "again"]) await bring(ben, his.file);
    expect(await briefed(mira)).toEqual(["user: Hums", "hand-off: Her place"]);
    expect(await briefed(ben)).toEqual(["user: Rows", "hand-off: His place"]);
  });

  test("can be merged with the plain one", async () => {
    const { db } = await laptop("Hums", "Half ported");
    const mira = await actAs("owner", db, { user: "mira" });
    await tell(mira, "Sings");
    await mira.call("revise", { edits: [{ action: "merge", name: "User", into: "User (mira)" }] });
    expect(await about(mira)).toEqual(["Hums", "Sings"]);
  });

  test("is one in a private project, and is given unasked to nobody else in a shared one", async () => {
    const { file } = await laptop("Allergic to nuts", "Half ported");
    const db = await createDatabase();
    const keeper = await actAs("owner", db);
    const server = await serve({ db });
    const tokenOf = async (user: string) => (await keeper.call("tokenCreate", { role: "agent", user })).token;
    const [mira, ben] = [server.rest({ token: await tokenOf("mira") }), server.rest({ token: await tokenOf("ben") })];
    expect(await tell(mira, "Hums", {}, "me")).toMatchObject({ created: ["User"] });
    await bring(keeper, file, "members/mira");
    expect(await tell(mira, "Sings", {}, "me")).not.toHaveProperty("notices");
    expect(await about(mira, "me")).toEqual(["Hums", "Allergic to nuts", "Sings"]);
    expect(await briefed(mira, "me")).toContain("hand-off: Half ported");

    const { notices } = await tell(mira, "Never add emoji to commits", { rule: true });
    expect(notices).toEqual([expect.stringMatching(/shared.*"me"/)]);
    await tell(mira, "Prefers tabs and uses vim");
    await mira.call("remember", { facts: [{ about: "api", text: "Installs with pnpm", rule: true }] });
    await mira.call("ingest", chat("I am off sick today"));
    expect(await briefed(ben)).toEqual(["unreviewed rule: Installs with pnpm"]);

    const [turn] = (await ben.call("recall", { query: "sick" })).results;
    expect(turn).toMatchObject({ speaker: "User", whose: "mira" });
    expect((await ben.call("open", { around: turn.id })).passages).toMatchObject([{ whose: "mira" }]);
    expect((await mira.call("recall", { query: "sick" })).results[0]).not.toHaveProperty("whose");
    const env = { CAIRN_TOKEN: await tokenOf("ben") };
    const { stdout } = await cairn(["recall", "sick", "--project", "personal", "--server", server.url], { env });
    expect(stdout).toContain("User (mira): I am off sick today (of mira, not of your user;");
  });
});
