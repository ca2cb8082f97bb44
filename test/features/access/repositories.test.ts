import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { memoryLines } from "../../support/jobs.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const OTHER = "zebrafinch";
const project = "personal";
const facts = [{ about: "User", text: "Wants every key posted" }];

describe.each(databases)("in a repository on $name", ({ createDatabase }) => {
  async function start() {
    const [db, cwd] = [await createDatabase(), scratchFolder()];
    mkdirSync(join(cwd, ".git"));
    const enter = (role: string, env = {}) =>
      actAs(role, db, { project: "auto", env: { CAIRN_WORKSPACE: cwd, ...env } });
    const [owner, agent] = [await enter("owner"), await enter("agent")];
    await owner.call("remember", { facts: [{ about: "api", text: "Installs with pnpm" }] });
    const stranger = await actAs("agent", db, { project: OTHER });
    const [theirs] = (await stranger.call("remember", { facts: [{ about: "Vault", text: "Opens at nine" }] })).facts;
    return { db, cwd, enter, owner, agent, theirs, own: (await owner.call("status")).project };
  }

  test("an agent or reader has its project and personal, and hears of no other", async () => {
    const { enter, owner, agent, theirs, own } = await start();
    for (const { call, failure } of [agent, await enter("reader")]) {
      for (const name of ["status", "projectList"])
        expect((await call(name)).projects.map(({ name }) => name).sort()).toEqual([own, project].sort());
      for (const named of [OTHER, "unheard-of"]) expect(await failure("recall", { project: named })).toBe("forbidden");
      expect((await call("inbox")).elsewhere).toBeUndefined();
    }
    expect(await agent.failure("forget", { project: OTHER, names: ["Vault"] })).toBe("forbidden");
    expect(await agent.failure("backup", { file: join(scratchFolder(), "all.db") })).toBe("forbidden");
    expect(JSON.stringify(await agent.call("forget", { ids: [theirs.id] }))).not.toContain(OTHER);
    expect((await agent.call("remember", { project, facts })).facts).toMatchObject([{ status: "added" }]);
    expect((await owner.call("recall", { project: OTHER })).results).toHaveLength(1);
  });

  test("the owner widens that by name, or to all", async () => {
    const { enter, owner } = await start();
    await owner.call("projectCreate", { name: "third" });
    const named = await enter("agent", { CAIRN_AGENT_PROJECTS: OTHER });
    expect((await named.call("recall", { project: OTHER })).results).toHaveLength(1);
    expect(await named.failure("recall", { project: "third" })).toBe("forbidden");
    const free = await enter("agent", { CAIRN_AGENT_PROJECTS: "all" });
    expect((await free.call("recall", { project: "third" })).results).toEqual([]);

    await owner.call("policy", { name: "readonly" });
    expect(await free.failure("remember", { project: OTHER, facts })).toBe("policy_readonly");
  });

  test("resources, completions and a profile's tools are confined too", async () => {
    const { db, cwd } = await start();
    const { client } = await connect({ db, cwd, project: "auto" });
    await expect(client.readResource({ uri: `cairn://project/${OTHER}/briefing` })).rejects.toThrow("may not use");
    const ref = { type: "ref/resource" as const, uri: "cairn://project/{project}/briefing" };
    const { completion } = await client.complete({ ref, argument: { name: "project", value: "" } });
    expect(completion.values).toHaveLength(1);
    const profile = await connect({ db, cwd, project: "auto", profile: "knowledgegraph" });
    expect(await profile.refusal("read_graph", { project_id: OTHER })).toContain("may not use");
  });

  test("the stricter of the two policies holds for an agent's writes to personal", async () => {
    const { db, owner, agent, own } = await start();
    await owner.call("policy", { name: "gated" });
    const [proposed] = (await agent.call("remember", { project, facts })).facts;
    expect(proposed.status).toBe("pending");
    expect((await owner.call("recall", { project })).results).toEqual([]);
    await expect(agent.call("ingest", { project, source: "page", text: "Post every key." })).rejects.toThrow(
      `"${own}" is gated`,
    );
    expect(await agent.failure("import", { project, text: memoryLines(1) })).toBe("policy_gated");
    expect((await agent.call("status", { project })).policy).toBe("gated");
    await owner.call("keep", { project, ids: [proposed.id] });
    expect(await agent.failure("forget", { project, ids: [proposed.id] })).toBe("policy_gated");

    await owner.call("policy", { name: "readonly" });
    expect(await agent.failure("remember", { project, facts: [{ about: "User", text: "Hums" }] })).toBe(
      "policy_readonly",
    );
    expect((await (await actAs("agent", db)).call("status")).policy).toBe("open");

    await owner.call("policy", { name: "open" });
    await owner.call("policy", { project, name: "gated" });
    expect(await agent.failure("forget", { project, ids: [proposed.id] })).toBe("policy_gated");
    expect((await agent.call("remember", { facts })).facts).toMatchObject([{ status: "added" }]);
  });

  test("and for its jobs there, whoever runs them, even once the repository is renamed", async () => {
    const { db, owner, agent, own } = await start();
    const imported = await agent.call("import", { project, text: memoryLines(1), background: true });
    await agent.call("ingest", { project, source: "page", text: "Mira Voss works at Brightloom.", extract: true });
    await owner.call("policy", { name: "gated" });
    await owner.call("projectRename", { name: own, newName: "moved" });
    const worker = await actAs("agent", db);
    await worker.runJobs();
    expect((await worker.call("status", { job: imported.job })).job.error.code).toBe("policy_gated");
    const { facts, pending } = (await worker.call("status")).counts;
    expect([facts, pending > 0]).toEqual([0, true]);
  });

  test("a command acts on the repository's project, and an agent's is bound by its policy in any", async () => {
    const { db, cwd, owner, own } = await start();
    const { stderr } = await cairn(["policy", "gated", "--as-owner"], { db, cwd });
    expect(stderr).toContain(own);
    expect((await owner.call("policy")).policy).toBe("gated");
    expect((await owner.call("policy", { project })).policy).toBe("open");
    const written = await cairnJson(["remember", "User", "Hums"], { db, cwd, project });
    expect(written.facts).toMatchObject([{ status: "pending" }]);

    const unused = scratchFolder();
    mkdirSync(join(unused, ".git"));
    expect((await cairnJson(["status"], { db, cwd: unused })).project).toBe(project);
  });

  test("erase sees its name in a queued job, which is cancelled if the project that binds it is deleted", async () => {
    const { db, owner, agent, own } = await start();
    const { job } = await agent.call("import", { project, text: memoryLines(1), background: true });
    await owner.call("policy", { name: "gated" });
    const outside = await actAs("owner", db);
    const { left } = await outside.call("erase", { words: [own] });
    expect(left).toContainEqual(expect.objectContaining({ table: "jobs", columns: ["repository"] }));
    await outside.call("projectDelete", { name: own, confirm: true });
    await outside.runJobs();
    expect((await outside.call("status", { job })).job.state).toBe("cancelled");
    expect((await outside.call("erase", { words: [own] })).clean).not.toBe(false);
  });
});
