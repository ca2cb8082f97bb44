import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, linesOf, memoryJsonl, range, relation, remember } from "../../support/graph.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const said = ({ text, relation, to }) => text ?? `${relation} ${to}`;
const line = ({ kind, entities, facts }) =>
  `${kind}: ${[...entities.map(({ name }) => name), ...facts.map(said)].join(" | ")}`;

describe.each(databases)("tidy on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const server = await serve({ db });
    const client = server.rest({ token: await server.token("owner") });
    const findings = async (input = {}) => (await client.pages("tidy", input)).flatMap((page) => page.findings);
    return { db, client, findings, lines: async (input?: object) => (await findings(input)).map(line).sort() };
  }

  test("finds the demo's junk and changes nothing; each fix clears its finding, and undo brings it back", async () => {
    const { db, client, findings, lines } = await start();
    const project = "demo";
    const history = async () => (await client.call("history", { project })).changes;
    expect(await cairnJson(["demo"], { db })).toEqual({ project, created: true });
    const before = await history();
    expect(await cairnJson(["demo"], { db })).toEqual({ project, created: false });
    expect(await client.call("pulse")).toMatchObject({ project: "personal", empty: true });
    expect((await client.call("inbox", { project })).items[0]).toMatchObject({ standing: "pending", to: "Lisbon" });

    const junk = [
      "contradiction: Backups are not encrypted | Backups are encrypted",
      "duplicate: M. Voss | Mira Voss",
      "duplicate: billing-service | Billing Service",
      "orphan: Scratch branch",
      "repeat: Oskar leads the platform team. | Leads the platform team",
      "stale: Is debugging the retry tests today",
      "unverified: Will double its order next year",
    ];
    expect(await lines({ project })).toEqual(junk);
    expect(await lines({ project, limit: 1 })).toEqual(junk);
    expect(await lines({ project, kinds: ["duplicate"] })).toEqual(junk.slice(1, 3));
    expect(await history()).toEqual(before);

    for (const finding of await findings({ project })) {
      expect((await findings({ project, id: finding.id })).map(line)).toEqual([line(finding)]);
      const { change } = await client.call(finding.fix.operation, { ...finding.fix.input, project });
      expect(await lines({ project })).toEqual(junk.filter((one) => one !== line(finding)));
      await client.call("undo", { changes: [change], project });
      expect(await lines({ project })).toEqual(junk);
    }
  });

  test("proposes names that are likely one thing, and none that are plainly two", async () => {
    const { db, lines } = await start();
    const distinct = {
      event: ["Sprint 14", "Sprint 15", "Release 1-12", "Release 11-2", "Project A", "Project B"],
      person: ["Romana", "Daniel Berg", "Daniela Berg", "Ana", "Ana Lind", "Ana Voss", "Paris Hale"],
      country: ["Romania", "Austria", "Australia"],
      animal: ["Jaguar"],
      company: ["Jaguar (company)", "JAGUAR"],
      language: ["C", "C++", "C#"],
      place: ["Paris"],
      tool: ["Key store", "keystore"],
    };
    const alike = {
      person: ["Zoë Hart", "Zoe Hart", "Oskar", "Oskar Reyes"],
      company: ["Brightloom", "Brightloom, Inc."],
      tool: ["Kubernetes", "Kuberentes", "Docs site", "The docs site"],
    };
    const entities = [distinct, alike].flatMap((names) =>
      Object.entries(names).flatMap(([type, list]) => list.map((name) => entity(name, ["Exists"], type))),
    );
    const profile = await connect({ db, profile: "memory" });
    await profile.call("create_entities", { entities });
    await profile.call("create_relations", { relations: [relation("keystore", "replaces", "Key store")] });
    expect(await lines()).toEqual([
      "duplicate: Brightloom, Inc. | Brightloom",
      "duplicate: Kuberentes | Kubernetes",
      "duplicate: Oskar | Oskar Reyes",
      "duplicate: The docs site | Docs site",
      "duplicate: Zoe Hart | Zoë Hart",
    ]);
  });

  test("does not take facts that are alike for the same, nor history for a contradiction", async () => {
    const { client, lines } = await start();
    const texts = [
      ...["backups are encrypted", "backups are not encrypted", "invoice due 3 May", "invoice due 8 May"],
      ...["Knows C", "Knows C++", "Ana pays Ben", "Ben pays Ana", "Joined Sprint 14", "Joined Sprint 15"],
      ...["Takes vitamin A", "Takes vitamin", "Was a nurse", "Is a nurse", "Holds -5", "Holds 5", "!!", "..."],
      ...["Likes jazz", "She doesn't like jazz", "Has a cat", "Mira has a cat."],
    ];
    await remember(
      client,
      ...texts.map((text) => ({ about: "Mira", text })),
      { about: "Mira", text: "Smokes", validUntil: "2020" },
      { about: "Mira", text: "Does not smoke", validFrom: "2020" },
      { about: "Oskar", text: "Has a cat" },
    );
    expect(await lines()).toEqual([
      "contradiction: Likes jazz | She doesn't like jazz",
      "contradiction: backups are encrypted | backups are not encrypted",
      "contradiction: invoice due 3 May | invoice due 8 May",
      "repeat: Mira has a cat. | Has a cat",
    ]);
  });

  test("sees two homes and a link to nothing, and spares what the owner pinned", async () => {
    const { db, client, lines } = await start();
    const profile = await connect({ db, profile: "memory" });
    await profile.call("create_entities", {
      entities: [entity("Mira"), entity("Porto", [], "city"), entity("Graz", [], "city")],
    });
    const links = [
      relation("Mira", "lives_in", "Porto"),
      relation("Mira", "lives_in", "Graz"),
      relation("Mira", "knows", "Nobody"),
    ];
    const file = join(scratchFolder(), "links.jsonl");
    // Two homes that come together are no contradiction.
    for (const part of [links.slice(0, 1), links.slice(1)]) {
      writeFileSync(file, memoryJsonl([], part));
      await cairnJson(["import", file], { db });
    }
    const { ids } = await remember(client, { about: "Mira", text: "Rows" }, { about: "Mira", text: "She rows." });
    await client.call("pin", { ids: [ids[1]] });
    expect(await lines()).toEqual([
      "contradiction: lives_in Porto | lives_in Graz",
      "orphan: knows Nobody",
      "repeat: Rows | She rows.",
    ]);
  });

  test("looks through a large project a page at a time, and the command applies one fix", async () => {
    const { db, client } = await start();
    await remember(client, { about: "Mira", text: "Prefers tea" }, { about: "Mira", text: "She prefers tea" });
    await remember(client, ...range(1200).map((n) => ({ about: `Crate ${n}`, text: "Is sealed" })));
    const pages = await client.pages("tidy");
    expect(pages[0]).toMatchObject({ findings: [], cursor: expect.any(String) });
    expect(pages[0].examined).toBeLessThan(1);
    const { findings } = await cairnJson(["tidy", "--all"], { db });
    expect(findings).toEqual(pages.flatMap((page) => page.findings));
    expect(findings).toHaveLength(1);

    const fix = () => cairn(["tidy", "--fix", findings[0].id], { db });
    expect((await fix()).stdout).toContain("undo takes it back");
    expect(await fix()).toMatchObject({ code: 1, stderr: expect.stringContaining("no longer holds") });
    expect(await linesOf(client, "Mira")).toEqual(["Prefers tea"]);
  });
});
