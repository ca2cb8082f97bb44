import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { entity, memoryJsonl, range } from "../../support/graph.ts";
import { ownerAndAgent } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const said = ({ text, relation, to }) => text ?? `${relation} ${to}`;

async function start(db: string) {
  const { owner, agent } = await ownerAndAgent(db);
  const tell = async (about: string, fact: string | object) =>
    (await agent.call("remember", { facts: [{ about, ...(typeof fact === "string" ? { text: fact } : fact) }] }))
      .facts[0].id;
  const findings = async (input = {}) => (await owner.pages("tidy", input)).flatMap((page) => page.findings);
  const kinds = async (input = {}) => (await findings(input)).map(({ kind }) => kind).sort();
  return { owner, agent, tell, findings, kinds };
}

describe.each(databases)("deciding on findings on $name", ({ createDatabase }) => {
  test("every kind can be dismissed, listed, exported and taken back", async () => {
    const { owner, agent, tell, findings, kinds } = await start(await createDatabase());
    await tell("Grafana Cloud", "Shows dashboards");
    await tell("grafana-cloud", "Bills monthly");
    for (const text of ["Rows", "She rows.", "Likes jazz", "Does not like jazz"]) await tell("Mira", text);
    for (const hour of ["8:00", "9:00"]) await tell("Office", `Opens at ${hour}`);
    await tell("Oskar", { text: "Is away today", validFrom: "2020" });
    await tell("Ines", { text: "Sails", quote: "sails" });
    await agent.call("ingest", { source: "runbook", text: "Staging listens on 5433." });
    await agent.call("remember", {
      source: "runbook",
      facts: [{ about: "Staging", text: "Listens on 5433", quote: "listens on 5433" }],
    });
    await agent.call("ingest", { source: "runbook", replace: true, text: "Backups run nightly." });
    const keyed = entity("Deploy", [`Uses ghp_${"a1B2".repeat(9)}`]);
    await owner.call("import", { file: scratchFile("memory.jsonl", memoryJsonl([entity("Scratch"), keyed])) });
    const all = "contradiction duplicate orphan outdated repeat secret stale unquoted unverified".split(" ");
    expect(await kinds()).toEqual(all);
    const ids = (await findings()).map(({ id }) => id);

    expect(await agent.failure("dismiss", { ids })).toBe("forbidden");
    expect(await owner.failure("dismiss", { ids: [...ids, "stale-f9999"] })).toBe("unknown_finding");
    expect(await owner.failure("undismiss", { ids })).toBe("unknown_finding");
    const { change } = await owner.call("dismiss", { ids });
    expect([await kinds(), await kinds({ dismissed: true, limit: 2 })]).toEqual([[], all]);
    expect((await owner.call("inbox")).pairs ?? []).toEqual([]);

    const file = join(scratchFolder(), "export.jsonl");
    await owner.call("export", { file });
    for (const project of ["fresh", "used"]) {
      await owner.call("projectCreate", { name: project });
      if (project === "used") await owner.call("remember", { project, facts: [{ about: "Rota", text: "Changes" }] });
      await owner.call("import", { project, file });
      expect([await kinds({ project }), await kinds({ project, dismissed: true })]).toEqual([[], all]);
    }

    const back = await owner.call("undismiss", { ids });
    expect([await kinds(), await kinds({ dismissed: true })]).toEqual([all, []]);
    await owner.call("undo", { changes: [back.change] });
    expect(await kinds()).toEqual([]);
    await owner.call("undo", { changes: [change] });
    expect(await kinds()).toEqual(all);

    await owner.call("dismiss", { ids });
    const [{ facts }] = await findings({ dismissed: true, kinds: ["stale"] });
    await owner.call("erase", { ids: [facts[0].id] });
    expect(await kinds({ dismissed: true })).toEqual(all.filter((kind) => kind !== "stale"));
  });

  test("a dismissal outlasts a pin and a change of direction, but not new words, and blocks no undo", async () => {
    const { owner, agent, tell, findings, kinds } = await start(await createDatabase());
    const id = await tell("Oskar", { text: "Is away today", validFrom: "2020" });
    await tell("Docs site", "Is static");
    const { change } = await agent.call("remember", { facts: [{ about: "The docs site", text: "Has a search" }] });
    await owner.call("dismiss", { ids: (await findings()).map((finding) => finding.id) });
    await owner.call("pin", { ids: [id] });
    const more = await agent.call("remember", { facts: [{ about: "The docs site", text: "Is blue" }] });
    expect(await kinds()).toEqual([]);

    await owner.call("revise", { edits: [{ action: "correct", id, text: "Is ill today" }] });
    expect([await kinds(), await kinds({ dismissed: true })]).toEqual([["stale"], ["duplicate"]]);
    await agent.call("undo", { changes: [more.change, change] });
    expect(await kinds({ dismissed: true })).toEqual([]);
  });

  test("a merge goes towards the name with more behind it, and can be turned round", async () => {
    const { owner, tell, findings } = await start(await createDatabase());
    const known = async (name: string, facts: number) => {
      for (const n of range(facts)) await tell(name, { relation: "runs", to: `${name.length} job ${n}` });
    };
    // A letter left out, although the slip came first and has more facts.
    await known("Kuberntes", 2);
    await known("Kubernetes", 1);
    // A key struck twice, or with its neighbour.
    await known("Prometheus", 1);
    await known("Prommetheus", 1);
    await known("Elasticsdearch", 1);
    await known("Elasticsearch", 2);
    // Two letters swapped, where only the owner's word tells.
    await tell("Terrafrom", "Plans");
    await owner.call("keep", { ids: [await tell("Terraform", "Applies")] });
    // A letter too many in a name that is well known without it.
    await known("Cloudflaure", 1);
    await known("Cloudflare", 5);
    const duplicates = await findings({ kinds: ["duplicate"] });
    expect(duplicates.map(({ fix }) => fix.input.edits[0].into).sort()).toEqual([
      "Cloudflare",
      "Elasticsearch",
      "Kubernetes",
      "Prometheus",
      "Terraform",
    ]);
    const { swapped } = duplicates.find(({ entities }) => entities[1].name === "Terraform");
    await owner.call(swapped.operation, swapped.input);
    expect((await owner.call("open", { names: ["Terraform"] })).entities[0].name).toBe("Terrafrom");
  });

  test("kept facts go stale too, and each fix names the pins and kept rules that it changes", async () => {
    const { owner, tell, findings } = await start(await createDatabase());
    const old = { validFrom: "2020" };
    const kept = [
      await tell("Oskar", { text: "Is away this week", ...old }),
      await tell("Office", { text: "Use the side door for now", rule: true, ...old }),
      await tell("billing-api", { text: "Never deploy on Fridays", rule: true }),
    ];
    const pinned = [
      await tell("Ines", { text: "Is on call today", ...old }),
      await tell("Billing API", "Runs in Frankfurt"),
      await tell("Billing API", "Is written in Go"),
      await tell("Mira", { relation: "owns", to: "Billing API" }),
    ];
    await tell("billing-api", "Is written in Go");
    await owner.call("keep", { ids: kept });
    await owner.call("pin", { ids: pinned });
    const touched = (fix) => (fix.touches ?? []).map(said).sort();
    expect((await findings({ kinds: ["stale"] })).map(({ facts, fix }) => [said(facts[0]), touched(fix)])).toEqual([
      ["Is on call today", ["Is on call today"]],
      ["Use the side door for now", ["Use the side door for now"]],
      ["Is away this week", []],
    ]);
    const [{ fix, swapped, entities }] = await findings({ kinds: ["duplicate"] });
    expect(entities[1]).toMatchObject({ name: "Billing API", facts: 3, pinned: 3 });
    expect(touched(fix)).toEqual(["Is written in Go", "Never deploy on Fridays"]);
    expect(touched(swapped)).toEqual(["Is written in Go", "Runs in Frankfurt", "owns Billing API"]);
  });
});

test("the command shows a pin, swaps a fix and dismisses a finding", async () => {
  const db = createSqliteFile();
  const { owner, tell, findings } = await start(db);
  await tell("Mira", "Likes jazz");
  await tell("Mira", "Does not like jazz");
  await owner.call("pin", { ids: [await tell("Oskar", { text: "Is away today", validFrom: "2020" })] });
  const [stale, clash] = await findings();
  const run = async (...args: string[]) => (await cairn(args, { db })).stdout;
  expect(await run("tidy")).toMatch(/It changes a pinned fact: .*Is away today/);
  expect(await run("tidy", "--fix", clash.id, "--swap")).toContain("End the later one");
  expect(await run("dismiss", stale.id, "--as-owner")).toContain("Dismissed 1 finding");
  expect(await run("tidy", "--dismissed")).toContain(`cairn undismiss ${stale.id}`);
  expect(await findings()).toEqual([]);
  expect((await owner.call("open", { names: ["Mira"] })).entities[0].facts.map(said)).toEqual(["Likes jazz"]);
});
