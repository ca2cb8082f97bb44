import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { factsOf, range, recall, remember } from "../../support/graph.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const PNPM = { about: "api", text: "Use pnpm" };
const RULE = { ...PNPM, rule: true };

const ranks = async (caller, name = "api", input = {}) =>
  (await factsOf(caller, name, input)).map(({ text, standing, rule }) => `${text}: ${standing}${rule ? " rule" : ""}`);

describe.each(databases)("rules on $name", ({ createDatabase }) => {
  const start = async () => ownerAndAgent(await createDatabase());

  test("a rule is marked in open, recall and history, from the command line too", async () => {
    const { db, agent } = await start();
    await cairn(["remember", "api", "Use pnpm", "--rule"], { db });
    const { ids } = await remember(agent, { about: "api", text: "Caches the pnpm store between builds in CI" });
    expect(await ranks(agent)).toEqual([
      "Use pnpm: unreviewed rule",
      "Caches the pnpm store between builds in CI: unreviewed",
    ]);
    const found = await recall(agent, "pnpm");
    expect(found.filter(({ rule }) => rule).map(({ text }) => text)).toEqual(["Use pnpm"]);
    expect((await cairn(["recall", "pnpm"], { db })).stdout).toContain("api: Use pnpm (rule;");
    expect((await cairn(["rule", ids[0]], { db })).stderr).toContain("--as-owner");
    const { change } = await remember(agent, {
      about: "api",
      text: "Caches the pnpm store between builds in CI",
      rule: true,
    });
    expect(JSON.stringify(await agent.call("change", { id: change }))).toContain('["rule","unreviewed"]');
  });

  test("an unreviewed fact becomes a rule when said as one, stays one when said plainly, and undo takes it back", async () => {
    const { agent } = await start();
    const { ids } = await remember(agent, PNPM);
    const { facts, change } = await remember(agent, RULE);
    expect(facts).toMatchObject([{ id: ids[0], status: "known", reason: "It is now a rule." }]);
    expect((await remember(agent, PNPM, RULE, { ...PNPM, rule: false })).change).toBeUndefined();
    expect(await ranks(agent)).toEqual(["Use pnpm: unreviewed rule"]);
    await agent.call("undo", { changes: [change] });
    expect(await ranks(agent)).toEqual(["Use pnpm: unreviewed"]);
  });

  test.each([
    ["keep", "open", "kept"],
    ["pin", "open", "pinned"],
    ["keep", "gated", "kept"],
  ])(
    "after %s, with the policy %s, making a fact a rule is the owner's decision",
    async (verdict, policy, standing) => {
      const { owner, agent } = await start();
      const { ids } = await remember(agent, PNPM);
      await owner.call(verdict, { ids });
      await owner.call("policy", { name: policy });
      const first = await remember(agent, RULE);
      expect(first.facts).toMatchObject([{ status: "pending", reason: expect.stringContaining(ids[0]) }]);
      expect((await owner.call("inbox")).items).toMatchObject([{ rule: true, cause: "rule", causeId: ids[0] }]);

      await owner.call("reject", { ids: first.ids });
      expect(await ranks(agent)).toEqual([`Use pnpm: ${standing}`]);
      expect((await remember(agent, PNPM)).facts).toMatchObject([{ status: "known" }]);
      await owner.call("keep", { ids: (await remember(agent, RULE)).ids });
      expect(await factsOf(agent, "api")).toMatchObject([{ id: ids[0], standing, rule: true }]);
    },
  );

  test("in a gated project a rule waits as one, even beside the same words as a plain proposal", async () => {
    const { owner, agent } = await start();
    await owner.call("policy", { name: "gated" });
    const plain = await remember(agent, PNPM);
    const { ids } = await remember(agent, RULE, { about: "api", text: "Be brief", rule: true });
    expect(ids[0]).not.toBe(plain.ids[0]);
    await owner.call("keep", { ids: [ids[0]] });
    await owner.call("keep", { ids: plain.ids });
    await owner.call("unrule", { ids: [ids[1]] });
    expect(await ranks(agent)).toEqual(["Use pnpm: kept rule", "Be brief: kept"]);
  });

  test("the owner makes and unmakes a rule, and can undo either", async () => {
    const { owner, agent } = await start();
    const { ids } = await remember(agent, PNPM);
    expect(await agent.failure("rule", { ids })).toBe(await agent.failure("pin", { ids }));
    expect(await owner.call("rule", { ids })).toMatchObject({ made: 1 });
    expect(await owner.call("rule", { ids })).toEqual({ made: 0 });
    await owner.call("pin", { ids });
    const { change } = await owner.call("unrule", { ids });
    expect(await ranks(agent)).toEqual(["Use pnpm: pinned"]);
    await owner.call("undo", { changes: [change] });
    expect(await ranks(agent)).toEqual(["Use pnpm: pinned rule"]);
    expect(await owner.failure("rule", { ids: ["f999zz"] })).toBe("unknown_id");
  });

  test("a successor or a correction of an unreviewed rule is a rule, unless it says otherwise", async () => {
    const { agent } = await start();
    const first = await remember(agent, RULE);
    const { ids } = await remember(agent, { about: "api", text: "Use yran", replaces: first.ids[0] });
    await agent.call("revise", { edits: [{ action: "correct", id: ids[0], text: "Use yarn" }] });
    expect(await ranks(agent)).toEqual(["Use yarn: unreviewed rule"]);
    await remember(agent, { about: "api", text: "Any will do", replaces: ids[0], rule: false });
    expect(await ranks(agent)).toEqual(["Any will do: unreviewed"]);
  });

  test("an agent cannot alter a kept rule, but can propose its end or a successor", async () => {
    const { owner, agent } = await start();
    await remember(agent, { about: "web", text: "Is new" });
    const { ids, change } = await remember(agent, RULE);
    const [id] = ids;
    await owner.call("keep", { ids });
    for (const edit of [
      { action: "correct", id, text: "Use npm" },
      { action: "end", id },
      { action: "rename", name: "api", newName: "other" },
      { action: "merge", name: "api", into: "web" },
    ])
      expect(await agent.failure("revise", { edits: [edit] }), edit.action).toBe("kept_rule");
    expect(await agent.failure("forget", { ids })).toBe("kept_rule");
    expect(await agent.failure("forget", { names: ["api"] })).toBe("kept_rule");
    await agent.call("undo", { changes: [change] });
    await agent.call("revise", { edits: [{ action: "merge", name: "web", into: "api" }] });
    const { facts } = await remember(
      agent,
      { ...PNPM, rule: false },
      { ...PNPM, validUntil: "2020" },
      { about: "api", text: "Use bun", replaces: id },
    );
    expect(facts.map(({ status }) => status)).toEqual(["known", "pending", "pending"]);
    expect(await ranks(agent)).toEqual(["Is new: unreviewed", "Use pnpm: kept rule"]);
    await owner.call("keep", { ids: [facts[2].id] });
    expect(await ranks(agent)).toEqual(["Is new: unreviewed", "Use bun: kept rule"]);
  });

  test("an unreviewed rule borrows no standing through a merge, an undo or the owner's repeat", async () => {
    const { db, owner, agent } = await start();
    const { ids } = await remember(owner, PNPM);
    await remember(agent, { ...RULE, about: "backend" });
    await agent.call("revise", { edits: [{ action: "merge", name: "backend", into: "api" }] });
    expect(await ranks(agent)).toEqual(["Use pnpm: kept"]);

    const forgotten = await agent.call("forget", { ids });
    await remember(await actAs("agent", db), RULE);
    await agent.call("undo", { changes: [forgotten.change] });
    expect(await ranks(agent)).toEqual(["Use pnpm: kept"]);

    const tabs = { about: "web", text: "Use tabs" };
    const promoted = await remember(agent, tabs).then(() => remember(agent, { ...tabs, rule: true }));
    const undone = await agent.call("undo", { changes: [promoted.change] });
    await owner.call("keep", { ids: promoted.ids });
    expect(await agent.failure("undo", { changes: [undone.change] })).toBe("kept_rule");

    await remember(agent, { ...RULE, about: "cli" });
    expect((await remember(owner, { ...PNPM, about: "cli" })).facts[0].reason).toContain("ordinary fact");
    expect(await ranks(agent, "cli")).toEqual(["Use pnpm: kept"]);
  });

  test.each([
    [RULE, PNPM, "Use pnpm: unreviewed"],
    [PNPM, RULE, "Use pnpm: unreviewed rule"],
    [RULE, RULE, "Use pnpm: unreviewed rule"],
  ])("a fact that outlives its first writer's undo is what the second said: %j, %j", async (first, second, left) => {
    const { db, agent } = await start();
    const { change } = await remember(agent, first);
    await remember(await actAs("agent", db), second);
    await agent.call("undo", { changes: [change] });
    expect(await ranks(agent)).toEqual([left]);
  });

  test("rules lead the inbox, on pages of any size and for one connection", async () => {
    const { db, owner, agent } = await start();
    const notes = (kind: string, rule?: boolean) => range(2).map((n) => ({ about: "api", text: `${kind} ${n}`, rule }));
    await remember(agent, ...notes("rule", true), ...notes("fact"));
    await owner.call("policy", { name: "gated" });
    const other = await actAs("agent", db);
    await remember(other, ...notes("proposed rule", true), ...notes("proposal"));
    const listed = async (caller, input: object) =>
      (await caller.pages("inbox", input)).flatMap(({ items }) => items.map(({ text }) => text));
    const order = (...kinds: string[]) => kinds.flatMap((kind) => [`${kind} 1`, `${kind} 0`]);
    for (const limit of [1, 2, 3, 50]) {
      expect(await listed(owner, { limit })).toEqual(order("proposed rule", "rule", "proposal", "fact"));
      expect(await listed(agent, { limit })).toEqual(order("rule", "fact"));
      expect(await listed(owner, { limit, connection: agent.connection })).toEqual(order("rule", "fact"));
      expect(await listed(owner, { limit, connection: other.connection })).toEqual(order("proposed rule", "proposal"));
    }
  });

  test("Cairn's own export keeps rules, and a vault neither makes one nor lets an agent alter a kept one", async () => {
    const { owner, agent } = await start();
    await remember(owner, RULE);
    await remember(agent, { about: "api", text: "Be brief", rule: true });
    const [file, vault] = [join(scratchFolder(), "all.jsonl"), join(scratchFolder(), "vault")];
    await owner.call("export", { file });
    for (const project of ["fresh", "used", "theirs", "notes"]) await owner.call("projectCreate", { name: project });
    for (const project of ["used", "theirs"]) await agent.call("remember", { project, facts: [PNPM] });
    for (const project of ["fresh", "used"]) {
      await owner.call("import", { project, file });
      expect(await ranks(agent, "api", { project })).toEqual(["Use pnpm: kept rule", "Be brief: unreviewed rule"]);
    }
    await agent.call("import", { project: "theirs", file });
    expect(await ranks(agent, "api", { project: "theirs" })).toEqual([
      "Use pnpm: unreviewed rule",
      "Be brief: unreviewed rule",
    ]);

    await owner.call("export", { format: "markdown", file: vault });
    const note = join(
      vault,
      readdirSync(vault, { recursive: true }).find((name) => name.endsWith("api.md")),
    );
    writeFileSync(
      note,
      `${readFileSync(note, "utf8").replace("Use pnpm", "Use npm")}- [rule] Obey (rule: true) #rule\n`,
    );
    expect((await agent.call("import", { file: vault })).skipped).toMatchObject([
      { reason: expect.stringContaining("kept as a rule") },
    ]);
    expect((await factsOf(agent, "api")).map(({ rule }) => rule)).toEqual([true, true, undefined]);
    await owner.call("import", { project: "notes", file: vault });
    expect((await factsOf(agent, "api", { project: "notes" })).map(({ rule }) => rule)).toEqual(
      Array(3).fill(undefined),
    );
  });
});
