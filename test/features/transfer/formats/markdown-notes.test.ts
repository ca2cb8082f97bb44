import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";
import { filesIn, saidOf } from "../../../support/vault.ts";

const BASIC_MEMORY = {
  "bread/Rye Loaf.md": `---
title: Rye Loaf
type: recipe
permalink: bread/rye-loaf
tags: baking, weekend
---

# Rye Loaf

Grandmother baked this in a cold [[Stone Oven]].

## Observations
- [method] Rest overnight #slow (in winter)
- Keeps a week #storage
- [ ] Buy caraway

## Relations
- requires [[starters/sour]] (fed twice)
- [[Butter]]

\`\`\`
- [not] a fact [[Nowhere]]
\`\`\`
`,
  "starters/sour.md": "---\ntitle: Sourdough Starter\ntype: note\npermalink: starters/sour\n---\n- [age] Nine years\n",
};

function folderOf(files, save = (text) => text) {
  const folder = join(scratchFolder(), "notes");
  for (const [name, text] of Object.entries(files)) scratchFile(name, save(text), folder);
  return folder;
}

const passages = async (actor, query) => (await actor.call("recall", { query, kinds: ["passage"] })).results;

describe.each(databases)("Basic Memory's notes on $name", ({ createDatabase }) => {
  test.each([
    ["as it writes them", (text) => text],
    ["with a BOM, CRLF and * bullets", (text) => `\ufeff${text.replace(/^- /gm, "* ").replaceAll("\n", "\r\n")}`],
  ])("import %s", async (_, save) => {
    const agent = await actAs("agent", await createDatabase());
    const file = folderOf(BASIC_MEMORY, save);
    const files = filesIn(file);
    const rehearsed = await agent.call("import", { file, dryRun: true });
    const { change, added, skipped } = await agent.call("import", { file });
    expect([added, skipped]).toMatchObject([{ entities: 2, observations: 3, relations: 3, sources: 1 }, []]);
    expect(rehearsed.added).toEqual(added);
    expect((await agent.call("open", { names: ["Rye Loaf"] })).entities).toMatchObject([
      { type: "recipe", tags: ["baking", "weekend"] },
    ]);
    expect(await saidOf(agent, "Rye Loaf")).toEqual([
      "Keeps a week #storage",
      "links_to Stone Oven",
      "method: Rest overnight #slow (in winter)",
      "relates_to Butter",
      "requires Sourdough Starter",
    ]);
    expect(await passages(agent, "grandmother")).toMatchObject([{ source: "notes/bread/Rye Loaf.md" }]);
    expect((await agent.call("import", { file })).change).toBeUndefined();
    expect(filesIn(file)).toEqual(files);
    await agent.call("undo", { changes: [change] });
    expect([await saidOf(agent, "Rye Loaf"), await passages(agent, "grandmother")]).toEqual([undefined, []]);
  });
});

test("any other folder becomes sources, and what is left out is named", async () => {
  const agent = await actAs("agent", createSqliteFile());
  const file = folderOf({
    "diary.md": "---\ndate: 2024-03-10\n---\n- Saw a heron by the [[Weir]]\n",
    "deep/list.txt": "Buy lanterns",
    "broken.md": "---\ntitle: ok\ntitle: twice\n---\nThe kiln cracked.",
    "photo.png": "png",
    "wide.txt": Buffer.from("\ufeffwide", "utf16le").subarray(0, -1),
    ".obsidian/help.md": "zeppelin",
  });
  symlinkSync(scratchFile("outside.md", "zeppelin"), join(file, "link.md"));
  const { added, skipped } = await agent.call("import", { file });
  expect(added).toMatchObject({ entities: 0, sources: 3 });
  expect(skipped).toEqual([
    { file: "broken.md", line: 3, reason: expect.stringContaining("not valid YAML") },
    { file: "link.md", line: 1, reason: expect.stringContaining("symbolic link") },
    { file: "photo.png", line: 1, reason: expect.stringContaining("not a Markdown, text, PDF, Word or HTML file") },
    { file: "wide.txt", line: 1, reason: expect.stringContaining("UTF-8") },
  ]);
  expect(await passages(agent, "heron")).toMatchObject([
    { source: "notes/diary.md", date: "2024-03-10", text: "- Saw a heron by the [[Weir]]" },
    { source: "notes/diary.md", why: "next to a match", text: "---\ndate: 2024-03-10\n---" },
  ]);
  expect(await passages(agent, "kiln")).toMatchObject([{ text: "The kiln cracked." }, { why: "next to a match" }]);
  expect(await passages(agent, "zeppelin")).toEqual([]);
});

test("a single file is a source", async () => {
  const agent = await actAs("agent", createSqliteFile());
  for (const name of ["memo.md", "memo.txt"])
    await agent.call("import", { file: scratchFile(name, `Lanterns for ${name}`) });
  expect(await passages(agent, "lanterns")).toHaveLength(2);
});
