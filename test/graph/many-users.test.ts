import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { embeddingsServer } from "../support/embeddings-server.ts";
import { actAs } from "../support/owner.ts";
import { cairn } from "../support/process.ts";
import { serve } from "../support/serve.ts";
import { runOn } from "../support/stores.ts";

const write = (client, project: string, text = "Is vegetarian") =>
  client.call("remember", { project, facts: [{ about: "User", text }] });
const namesIn = ({ projects }) => projects.map(({ name }) => name);
const users = (total: number) => Array.from({ length: total }, (_, index) => `users/${1000 + index}`);

describe.each(databases)("many users on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  test("are made all at once, counted, and found a page at a time", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    const all = users(103);
    await Promise.all([...all.slice(0, 3).flatMap((name) => [name, name]), ...all].map((name) => write(owner, name)));
    await write(owner, "users/1102", "Keeps a zebrafinch");

    expect(await owner.call("projectList")).toMatchObject({ projects: [{ name: "personal" }], users: 103 });
    expect(await owner.call("status")).toMatchObject({ projects: [{ name: "personal" }], users: 103 });
    const first = await owner.call("projectList", { users: "" });
    const second = await owner.call("projectList", { users: "", after: first.next });
    expect([...namesIn(first), ...namesIn(second)]).toEqual(all);
    expect(second.next).toBeUndefined();
    expect(namesIn(await owner.call("projectList", { users: "110" }))).toEqual(all.slice(100));

    const partial = await owner.call("erase", { words: ["zebrafinch"] });
    expect(partial.notices.join()).toContain("The projects of 3 users were not searched");
    expect(partial.clean).not.toBe(true);
    const whole = await owner.call("erase", { words: ["zebrafinch"], allProjects: true });
    expect(whole.projects).toEqual(["users/1102"]);
    expect((await cairn(["doctor", "--as-owner"], { db })).stdout).toContain(
      "The projects of 3 users were not checked",
    );
  });

  test("are counted and found only for a token that may use them", async () => {
    const server = await serve({ db: await createDatabase() });
    for (const name of ["users/a%2Cb", "users/ann", "users/bo"]) await write(server.rest(), name);
    const as = async (projects?: string[]) => server.rest({ token: await server.token("agent", { projects }) });
    const [usual, one, every] = [await as(), await as(["work", "users/bo"]), await as(["users/*"])];
    const found = async (client, users = "") => namesIn(await client.call("project_list", { users }));

    expect(await found(usual)).toEqual([]);
    expect((await usual.call("status")).users).toBeUndefined();
    expect(await found(one)).toEqual(["users/bo"]);
    expect(await one.call("project_list")).toEqual({ projects: [{ name: "work" }, { name: "users/bo" }] });
    expect((await every.call("project_list")).users).toBe(3);
    expect(await found(every, "a,")).toEqual(["users/a%2Cb"]);
  });

  test("all get their vectors: after a kill, with two servers, once lost, and from another model", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer({ fault: "hang" });
    const start = (name = "first") => serve({ db, env: model.env, args: ["--embeddings", `openai:${name}`] });
    const writer = await actAs("owner", db);
    const one = async (sql: string) => Object.values((await runOn(db, sql))[0])[0];
    async function expectEmbedded(models: number) {
      const wanted = async () => models * Number(await one("select sum(documents) from document_totals"));
      await expect.poll(() => one("select count(*) from vectors"), { timeout: 40_000 }).toBe(await wanted());
      const unsettled = "select count(*) from projects where settled not like '%pairs%vectors%'";
      await expect.poll(() => one(unsettled), { timeout: 40_000 }).toBe(0);
    }

    for (const name of users(6)) await write(writer, name);
    const killed = await start();
    await expect.poll(() => model.requests.length, { timeout: 40_000 }).toBeGreaterThan(0);
    killed.child.kill("SIGKILL");
    model.fault = undefined;
    const servers = [await start(), await start()];
    for (const name of users(12)) await write(writer, name, "Lives in Graz");
    await expectEmbedded(1);

    const { pulse } = await writer.call("pulse", { project: "users/1000" });
    await runOn(db, "delete from vectors");
    await writer.call("reindex");
    await expectEmbedded(1);
    expect((await writer.call("pulse", { project: "users/1000" })).pulse).toBe(pulse);

    for (const server of servers) await server.stop();
    await start("second");
    await expectEmbedded(2);
  });
});
