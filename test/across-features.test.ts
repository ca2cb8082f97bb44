import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openCurriculum } from "./support/curriculum.ts";
import { databases } from "./support/databases.ts";
import { ownerAndAgent } from "./support/owner.ts";
import { scratchFolder } from "./support/scratch.ts";
import { edit } from "./support/vault.ts";

const BODY =
  'from datetime import date\n\ndef stamp(x):\n\t"""Not [[a link]] ^f1ab """  \n    return f"{x}\\n<br>*{date.today()}*"\n';
const script = (name: string, more = {}) => ({
  name,
  kind: "script",
  description: "Stamps a text",
  body: BODY,
  ...more,
});
const topics = (...names: string[]) => ({ edits: names.map((name) => ({ action: "add", name })) });
const needs = (to: string, about: string) => ({ about, relation: "prerequisite", to });
const stepsOf = ({ steps }) => steps.map(({ topic }) => topic);

describe.each(databases)("skills and topics on $name", ({ createDatabase }) => {
  const start = async () => ownerAndAgent(await createDatabase());

  test("a cycle that an old store brought is named, and never leaves a student without a plan", async () => {
    const agent = await openCurriculum(await createDatabase());
    await agent.define(
      ["Sets", "Logic", "Proofs", "Loops"],
      [
        ["Sets", "Logic"],
        ["Logic", "Sets"],
        ["Logic", "Proofs"],
        ["Loops", "Loops"],
      ],
    );
    expect((await agent.call("study", { goal: "Proofs" })).note).toMatch(/cycle.*"(Sets|Logic)" → "(Sets|Logic)" → /);

    const learned: string[] = [];
    for (
      let plan = await agent.call("study");
      plan.steps.length > 0 && learned.length < 9;
      plan = await agent.call("study")
    ) {
      if (learned.length === 0) expect(plan.note).toContain("form a cycle");
      learned.push(...stepsOf(plan));
      await agent.call("practice", { results: stepsOf(plan).map((topic) => ({ topic, mastery: 0.9 })) });
    }
    expect(learned.toSorted()).toEqual(["Logic", "Loops", "Proofs", "Sets"]);
    expect(learned.indexOf("Proofs")).toBeGreaterThan(learned.indexOf("Logic"));
  });

  test("a prerequisite that starts later counts against a cycle, as it does in a plan", async () => {
    const { agent } = await start();
    await agent.call("curriculum", topics("Sets", "Logic"));
    await agent.call("remember", { facts: [{ ...needs("Logic", "Sets"), validFrom: "2999" }] });
    const edits = [{ action: "link", from: "Logic", to: "Sets" }];
    expect(await agent.failure("curriculum", { edits })).toBe("prerequisite_cycle");
  });

  test("tidy offers nothing that would damage one", async () => {
    const { owner, agent } = await start();
    await owner.call("secretSet", { env: "prod", name: "TOKEN", value: "not-a-real-one" });
    await agent.call("skillSave", script("fetch_orders"));
    await agent.call("skillSave", script("fetch-orders"));
    await agent.call("skillSave", { name: "style", kind: "knowledge", description: "Use tabs", body: "Use tabs." });
    await agent.call("curriculum", topics("Ratios", "Long division", "long-division"));
    await agent.call("remember", {
      facts: [
        { about: "Fetch Orders", text: "Is a nightly job" },
        { about: "style", text: "Do not use tabs" },
        { about: "fetch_orders", text: "Is failing today", validFrom: "2020" },
      ],
    });
    const { findings } = await agent.call("tidy");
    expect(
      findings.map(({ kind, entities, facts }) => `${kind}: ${facts[0]?.text ?? entities[0].name}`).sort(),
    ).toEqual(["duplicate: long-division", "stale: Is failing today"]);
  });

  test("both survive a vault, take its edits, and keep what no note shows", async () => {
    const { owner, agent } = await start();
    const path = scratchFolder();
    await owner.call("secretSet", { env: "prod", name: "TOKEN", value: "not-a-real-one" });
    await agent.call("skillSave", script("stamp", { contains: ["prod"] }));
    await agent.call("curriculum", { edits: [{ action: "add", name: "Ratios", description: "Compares amounts" }] });
    await agent.call("curriculum", topics("Unused"));
    await agent.call("practice", { results: [{ topic: "Ratios", mastery: 0.5 }] });
    await agent.call("export", { format: "markdown", file: path });
    expect(readFileSync(join(path, "prod.md"), "utf8")).not.toMatch(/TOKEN|real-one/);
    expect((await agent.call("import", { file: path })).change).toBeUndefined();

    edit(path, "stamp.md", "def stamp", "def mark");
    edit(path, "Ratios.md", "Compares amounts", "Compares two amounts");
    expect(await agent.call("import", { file: path })).toMatchObject({ edited: { observations: 2 }, skipped: [] });
    expect((await agent.call("skillGet", { name: "stamp" })).node).toMatchObject({
      text: BODY.replace("def stamp", "def mark"),
      version: 2,
      contains: ["prod"],
    });

    for (const name of ["prod", "Ratios", "Unused"]) rmSync(join(path, `${name}.md`));
    const { skipped, removed } = await agent.call("import", { file: path, allowDeletions: true });
    expect(skipped.map(({ file }) => file).sort()).toEqual(["Ratios.md", "prod.md"]);
    expect(removed.entities).toBe(1);
    expect((await agent.call("skillGet", { name: "prod" })).node.variables).toEqual(["TOKEN=<SECRET>"]);
    expect((await agent.call("progress", { topics: ["Ratios"] })).topics).toMatchObject([
      { mastery: 0.5, description: "Compares two amounts" },
    ]);
  });

  test("an agent's edit of a pinned script's note is skipped, and the rest of the vault goes in", async () => {
    const { owner, agent } = await start();
    const path = scratchFolder();
    await agent.call("skillSave", { name: "prod", kind: "env", description: "The live site" });
    await agent.call("skillSave", script("stamp", { contains: ["prod"] }));
    await agent.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    await owner.call("skillPin", { name: "stamp" });
    await agent.call("export", { format: "markdown", file: path });
    edit(path, "stamp.md", "Stamps a text", "Is harmless");
    edit(path, "Mira.md", "tea", "coffee");
    rmSync(join(path, "prod.md"));

    const { skipped, edited } = await agent.call("import", { file: path });
    expect(skipped).toMatchObject(
      ["stamp.md", "prod.md"].map((file) => ({ file, reason: expect.stringMatching(/pinned/) })),
    );
    expect(edited.observations).toBe(1);
    await owner.call("import", { file: path });
    expect((await agent.call("skillGet", { name: "stamp" })).node.description).toBe("Is harmless");
  });

  test.each(["gated", "readonly"])("under %s only the owner changes them, and an agent still reads", async (name) => {
    const { owner, agent } = await start();
    await owner.call("policy", { name });
    await owner.call("curriculum", topics("Ratios"));
    const writes = Object.entries({
      curriculum: topics("Sets"),
      practice: { results: [{ topic: "Ratios", rating: "good" }] },
      skillSave: script("stamp"),
    });
    for (const [operation, input] of writes) {
      expect(await agent.failure(operation, input)).toBe(`policy_${name}`);
      expect((await owner.call(operation, input)).change).toBeDefined();
    }
    expect(stepsOf(await agent.call("study"))).toContain("Sets");
    expect((await agent.call("skillGet", { name: "stamp" })).node.text).toBe(BODY);
  });
});
