import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { content, integer, name, opaque } from "../../src/db/table.ts";
import { examine } from "../../src/features/health/index.ts";
import { Names } from "../../src/graph/entities.ts";
import { belongsTo, versionedTable } from "../../src/graph/table.ts";
import { defineOp } from "../../src/ops/define.ts";
import { databases } from "../support/databases.ts";
import { withFeature } from "../support/extended.ts";
import { scratchFolder } from "../support/scratch.ts";
import { runOn } from "../support/stores.ts";

const stickers = versionedTable({
  name: "stickers",
  columns: { entity_id: belongsTo("entities"), label: name(), note: content(), shape: opaque(), size: integer() },
  unique: [["entity_id", "label"]],
  history: { kind: "sticker", describe: (row, then) => [`${row.label} on ${then.name(row.entity_id)}`, row.note] },
  summary: { noun: "sticker", example: (row) => row.label },
});

const command = (name, work) =>
  defineOp({
    name,
    summary: name,
    access: "agent",
    input: z.object({ about: z.string(), label: z.string(), note: z.string().default("") }),
    output: z.object({}),
    run: ({ about, ...row }, { graph }) =>
      graph.write(async (tx) => {
        await work(tx, { ...row, entity_id: (await Names.load(tx, [about])).require(about).id });
        return {};
      }),
    text: () => "",
  });

const feature = {
  tables: [stickers],
  commands: [
    command("stick", (tx, row) => tx.add("stickers", { ...row, shape: "round", size: 3 })),
    command("peel", async (tx, { label }) =>
      tx.remove("stickers", await tx.open("stickers").where("label", "=", label).execute()),
    ),
  ],
};

async function cairnWithStickers(db: string) {
  const cairn = await withFeature(db, feature);
  await cairn.call("remember", { facts: ["Mira", "Oskar"].map((about) => ({ about, text: "Rows" })) });
  const stuck = async () => {
    const rows = await runOn(
      db,
      `select e.name, s.label, s.note from stickers s join entities e on e.project_id = s.project_id and e.id = s.entity_id
       where s.removed_in is null and e.removed_in is null order by 1, 2`,
    );
    return rows.map((row) => Object.values(row).join(" ").trim());
  };
  return { ...cairn, stuck };
}

describe.each(databases)("a table that only this test declares, on $name", ({ createDatabase }) => {
  test("is undone, goes and comes back with its entity, and keeps what is unique", async () => {
    const { call, stuck } = await cairnWithStickers(await createDatabase());
    const first = await call("stick", { about: "Mira", label: "star" });
    const forgotten = await call("forget", { names: ["Mira"] });
    expect(await stuck()).toEqual([]);
    await call("undo", { changes: [forgotten.change] });
    expect(await stuck()).toEqual(["Mira star"]);
    await call("undo", { changes: [first.change] });
    expect(await stuck()).toEqual([]);

    await call("stick", { about: "Mira", label: "moon", note: "old" });
    const peeled = await call("peel", { about: "Mira", label: "moon" });
    const again = await call("stick", { about: "Mira", label: "moon", note: "new" });
    await expect(call("undo", { changes: [peeled.change] })).rejects.toThrow(again.change);
    await call("undo", { changes: [peeled.change], cascade: true });
    expect(await stuck()).toEqual(["Mira moon old"]);
  });

  test("follows a merge, in which the row in place stays", async () => {
    const { call, stuck } = await cairnWithStickers(await createDatabase());
    await call("stick", { about: "Mira", label: "star", note: "hers" });
    await call("stick", { about: "Mira", label: "moon" });
    await call("stick", { about: "Oskar", label: "star", note: "his" });
    await call("revise", { edits: [{ action: "merge", name: "Mira", into: "Oskar" }] });
    expect(await stuck()).toEqual(["Oskar moon", "Oskar star his"]);
  });

  test("reads in history", async () => {
    const { call } = await cairnWithStickers(await createDatabase());
    const { change } = await call("stick", { about: "Mira", label: "star", note: "gold" });
    expect(await call("change", { id: change })).toMatchObject({
      summary: 'stick added 1 sticker: "star"',
      differences: [{ kind: "sticker", about: "Mira", after: { text: "star on Mira", details: ["gold"] } }],
    });
  });

  test("loses erased words from its content and names, and an erased entity's rows in every version", async () => {
    const db = await createDatabase();
    const { call } = await cairnWithStickers(db);
    await call("stick", { about: "Mira", label: "tulip door", note: "round tulip" });
    await call("stick", { about: "Oskar", label: "star" });
    await call("peel", { about: "Oskar", label: "star" });
    await call("erase", { words: ["tulip", "round"], names: ["Oskar"] });
    expect(await runOn(db, "select label, note, shape from stickers")).toEqual([
      { label: expect.stringMatching(/^erased_\w+ door$/), note: "█████ █████", shape: "round" },
    ]);
  });

  test("is exported, imported into an unused project or a used one, and copied", async () => {
    const { call } = await cairnWithStickers(await createDatabase());
    await call("stick", { about: "Oskar", label: "star", note: "theirs" });
    await call("stick", { about: "Oskar", label: "moon" });
    const file = join(scratchFolder(), "export.jsonl");
    await call("export", { file });
    expect(readFileSync(file, "utf8")).toContain('"table":"stickers"');

    const [unused, copy] = [await createDatabase(), await createDatabase()];
    await (await withFeature(unused, feature)).call("import", { file });
    await call("copy", { to: copy });
    for (const db of [unused, copy])
      expect(await runOn(db, "select label from stickers order by 1")).toEqual([{ label: "moon" }, { label: "star" }]);

    const used = await cairnWithStickers(await createDatabase());
    await used.call("stick", { about: "Oskar", label: "star", note: "ours" });
    await used.call("import", { file });
    expect(await used.stuck()).toEqual(["Oskar moon", "Oskar star ours"]);
  });

  test("is checked by doctor", async () => {
    const db = await createDatabase();
    const { call, app } = await cairnWithStickers(db);
    await call("stick", { about: "Mira", label: "star" });
    await runOn(db, "update stickers set entity_id = 999");
    const checks = await examine({ ...app.runtime, progress() {} });
    expect(checks.find(({ name }) => name === "references")?.detail).toMatch(/stickers.*entity_id names a missing row/);
  });
});
