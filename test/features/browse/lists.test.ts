import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { ownerAndAgent } from "../../support/owner.ts";

const tell = async (client, ...facts) => (await client.call("remember", { facts })).facts.map(({ id }) => id);

describe.each(databases)("rules, tasks and pairs on $name", ({ createDatabase }) => {
  test("rules are listed by standing, page by page, and one fact is found by its id", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const texts = ["Use pnpm", "Sign commits", "Never deploy on Fridays", "Indent with tabs"];
    const [, kept, pinned, ended] = await tell(agent, ...texts.map((text) => ({ about: "api", text, rule: true })));
    await tell(agent, { about: "api", text: "Is written in Go" });
    await owner.call("keep", { ids: [kept] });
    await owner.call("pin", { ids: [pinned] });
    await owner.call("revise", { edits: [{ action: "end", id: ended }] });
    const listed = async (input) =>
      (await agent.pages("rules", input)).flatMap(({ rules }) => rules.map((r) => r.text));
    expect(await listed({ limit: 1 })).toEqual(texts.slice(0, 3).reverse());
    for (const [at, only] of ["unreviewed", "kept", "pinned", "ended"].entries())
      expect(await listed({ only })).toEqual([texts[at]]);

    expect(await agent.call("fact", { id: kept })).toMatchObject({ text: texts[1], standing: "kept", rule: true });
    await owner.call("reject", { ids: [kept] });
    expect(await agent.failure("fact", { id: kept })).toBe("unknown_fact");
  });

  test("the open tasks are those of the briefing, and any finished one can be reopened", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const task = (about, more = {}) => ({ about, type: "task", text: `${about} is next`, ...more });
    const [lapsed] = await tell(
      agent,
      task("Sweep"),
      task("Paint"),
      task("Renew", { due: "2020-01-31" }),
      task("File", { due: "2999" }),
      task("Ship", { tags: ["Done"] }),
    );
    await agent.call("revise", { edits: [{ action: "end", id: lapsed }] });
    const listed = async (finished) => (await owner.pages("tasks", { finished, limit: 2 })).flatMap((p) => p.tasks);
    const names = async (finished) => (await listed(finished)).map(({ name }) => name);
    const toggle = (tasks) =>
      owner.call("revise", { edits: tasks.map(({ name, toggle }) => ({ action: "tag", name, ...toggle })) });
    expect(await listed(false)).toMatchObject([
      { name: "Renew", due: "2020-01-31", overdue: true, latest: { text: "Renew is next" } },
      { name: "File", due: "2999" },
      { name: "Paint" },
    ]);
    expect((await names(true)).sort()).toEqual(["Ship", "Sweep"]);

    await toggle(await listed(true));
    const briefed = (await agent.call("recall")).results.filter(({ why }) => why === "open task");
    expect(briefed).toHaveLength(5);
    expect(await names(false)).toEqual(briefed.map(({ about }) => about));
    await owner.call("pin", { ids: [briefed[0].id] });
    const { text } = await owner.call("briefing");
    expect(text).toMatch(/# Pinned by the owner\n.*Renew is next/);
    expect(text).not.toMatch(/Not shown:.*open task/);
    await toggle(await listed(false));
    expect(await names(false)).toEqual([]);
  });

  test("every pair is listed once, beyond those of the inbox and among kept facts, until it is settled", async () => {
    const { owner } = await ownerAndAgent(await createDatabase());
    const services = Array.from({ length: 23 }, (_, at) => `service-${String.fromCharCode(97 + at).repeat(4)}`);
    const older = [];
    for (const about of services) older.push(...(await tell(owner, { about, text: "Listens on port 3000" })));
    for (const about of services) await tell(owner, { about, text: "Listens on port 4000" });
    const listed = async () => (await owner.pages("pairs", { limit: 7 })).flatMap(({ pairs }) => pairs);
    const all = await listed();
    expect(all.map((pair) => pair.older.id)).toEqual(older.toReversed());
    expect(all[0]).toMatchObject({ older: { standing: "kept" }, newer: { standing: "kept" } });
    await owner.call("revise", { edits: [all[0].replaced, all[22].bothTrue] });
    expect(await listed()).toEqual(all.slice(1, 22));
  });
});
