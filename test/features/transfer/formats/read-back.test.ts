import { describe, expect, test } from "vitest";
import { databases } from "../../../support/databases.ts";
import { exported } from "../../../support/exports.ts";
import { remember } from "../../../support/graph.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile } from "../../../support/scratch.ts";

const AWKWARD = `R&D <b> "Zoë" #35; &#60; 🐝`;

describe.each(databases)("an export that is imported again on $name", ({ createDatabase }) => {
  /** A new store that has imported this text, saved as on Windows. */
  async function copyOf(text: string, name: string) {
    const copy = await actAs("agent", await createDatabase());
    const file = scratchFile(name, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    return { copy, ...(await copy.call("import", { file })) };
  }

  test.each(["memory", "domain", "csv", "graphml", "mermaid"])("as %s is exported the same", async (format) => {
    const cairn = await actAs("agent", await createDatabase());
    await remember(
      cairn,
      { about: AWKWARD, type: "team", text: 'One "line"\u2028and </data> another' },
      { about: AWKWARD, relation: "reports_to", to: "Ines", validFrom: "2020-03" },
    );
    const { text } = await exported(cairn, format);
    const { copy, skipped } = await copyOf(text, "export");
    const withoutIds = (exportText: string) => exportText.replace(/\b[ne]\d+\b/g, "id");
    expect(skipped).toEqual([]);
    expect(withoutIds((await exported(copy, format)).text)).toBe(withoutIds(text));
  });

  test("names each line that was edited beyond reading", async () => {
    const text = 'flowchart LR\n  n1["Ada"]\n  n1 --> n2\n  n1 -->|"knows"| n3\n';
    const { added, skipped } = await copyOf(text, "graph.mmd");
    expect([added.entities, skipped.map(({ line }) => line)]).toEqual([1, [3, 4]]);
  });

  test("as cards gives their topics, and changes nothing where they came from", async () => {
    const cairn = await actAs("agent", await createDatabase());
    const topics = [
      { topic: AWKWARD, description: "x < y\n[latex]z", tags: ["year 7"], prerequisites: ["Sets"] },
      { topic: "Sets" },
    ];
    await cairn.call("import", { file: scratchFile("course.json", JSON.stringify(topics)) });
    await cairn.call("practice", { results: [AWKWARD, "Sets"].map((topic) => ({ topic, rating: "good" })) });
    let text = "";
    await cairn.call("export", { format: "anki", date: "2099-01-01" }, { onOutput: (chunk) => (text += chunk) });
    const { copy, added } = await copyOf(text, "cards.txt");
    expect(added).toMatchObject({ entities: 2, observations: 1, sources: 0 });
    expect((await copy.call("entity", { name: AWKWARD })).facts).toMatchObject([{ text: topics[0].description }]);
    expect((await cairn.call("import", { file: scratchFile("cards.txt", text) })).change).toBeUndefined();
  });

  test.each(["graphml", "mermaid"])("as %s keeps a name's white space, and a missing end missing", async (format) => {
    const lines = [
      { type: "relation", from: "Nobody", relationType: "uses", to: "A  b" },
      ...["A  b", "Tab\tname"].map((name) => ({ type: "entity", name, entityType: "thing", observations: [] })),
    ];
    const { copy: cairn } = await copyOf(lines.map((line) => JSON.stringify(line)).join("\n"), "memory.jsonl");
    const { text } = await exported(cairn, format);
    expect((await cairn.call("import", { file: scratchFile("again", text) })).change).toBeUndefined();
    expect((await copyOf(text, "export")).added).toMatchObject({ entities: 2, relations: 1 });
  });
});
