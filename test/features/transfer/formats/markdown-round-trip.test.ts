import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFactLine, writeFactLine } from "../../../../src/features/transfer/formats/markdown/fact-line.ts";
import { NO_EXTRAS, readNote, writeNote } from "../../../../src/features/transfer/formats/markdown/note.ts";
import { databases } from "../../../support/databases.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";
import { filesIn } from "../../../support/vault.ts";

const NAMES = [
  ...["a/b", "a_b", "a\\b", "..", ".", "../up", ".cairn", "CON", "con.txt", "LPT1", "Alice", "alice", "Alice (2)"],
  ...[
    "René",
    "Rene\u0301",
    "STRASSE",
    "straße",
    "C#",
    "C",
    "x.md",
    "x",
    "end.",
    " end ",
    "[[a]]",
    "a|b",
    "2024",
    "null",
  ],
  ...["长".repeat(300), `${"长".repeat(300)}!`, "two\nlines"],
];
const PIECES = [
  ..."\n\r\t \u00a0\u2028\ufeff\u0085\\#-*+>[]()^_`&;<|:,'\"=%$~.a1é😀",
  ...[
    "[[x]]",
    " [[Alice]]",
    "[a](b.md)",
    "<br>",
    "&#10;",
    " ^f1ab",
    " (from 2020)",
    "---",
    "\n---\n",
    "```",
    "[ ] ",
    "1. ",
  ],
  ...["<!-- empty -->", "cairn-id: e1ab", "no", "word"],
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 });
const label = text.filter((value) => /\S/.test(value));
const time = fc.constantFrom(null, "2020", "2021-03", "2022-03-10T14:30:00.5+02:00", "2022-03-10 14:30");

test("a note gives back any text exactly", () => {
  const said = fc.oneof(
    fc.record({ text, predicate: fc.constant(null), link: fc.constant(null) }),
    fc.record({ text: fc.constant(null), predicate: text, link: fc.constant("Alice (2)") }),
  );
  const line = fc.tuple(said, time, time).map(([claim, from, until]) => ({ ...claim, from, until, mark: "f7ab" }));
  const labels = fc.uniqueArray(text, { maxLength: 2 });
  fc.assert(
    fc.property(text, text, labels, labels, line, (name, type, tags, aliases, fact) => {
      expect(readFactLine(writeFactLine(fact).slice(2))).toEqual(fact);
      const note = { name, type, aliases, placeholder: false, facts: [fact], extras: NO_EXTRAS };
      const read = readNote(writeNote("e1ab", { ...note, tags }));
      expect(read).toMatchObject(note);
      expect(read.tags.toSorted()).toEqual(tags.toSorted());
    }),
    { seed: 6, numRuns: 3000 },
  );
});

const name = fc.oneof(fc.constantFrom(...NAMES), label);
const graph = fc.record({
  entities: fc.array(fc.record({ name, entityType: text, observations: fc.array(text, { maxLength: 3 }) }), {
    maxLength: 12,
  }),
  relations: fc.array(fc.record({ from: name, to: name, relationType: label }), { maxLength: 12 }),
  dated: fc.array(
    fc.record({
      tags: fc.array(label, { maxLength: 2 }),
      text: label,
      validFrom: fc.constantFrom(undefined, "2019", "2020-02-03"),
      validUntil: fc.constantFrom(undefined, "2021-05", "2999"),
    }),
    { maxLength: 4 },
  ),
});

async function currentFacts(actor) {
  const folder = scratchFolder();
  await actor.call("export", { format: "memory", file: join(folder, "all") });
  const { entities } = await actor.call("open", { names: ["Dated"] });
  const periods = entities[0]?.facts.map(({ text, validFrom, validUntil }) => [text, validFrom, validUntil]);
  return { lines: filesIn(folder).all.split("\n").sort(), tags: entities[0]?.tags.toSorted(), periods };
}

describe.each(databases)("through Markdown on $name", ({ createDatabase }) => {
  test("current facts are equal, and every name has a safe file of its own", async () => {
    const db = await createDatabase();
    let runs = 0;
    const everyName = NAMES.map((name) => ({ name, entityType: "thing", observations: [name] }));
    const chain = NAMES.map((to) => ({ from: "Alice", to, relationType: "knows" }));
    const property = fc.asyncProperty(graph, async ({ entities, relations, dated }) => {
      const from = await actAs("agent", db, { project: `from ${++runs}` });
      const to = await actAs("agent", db, { project: `to ${runs}` });
      const records = [
        ...entities.map((one) => ({ type: "entity", ...one })),
        ...relations.map((one) => ({ type: "relation", ...one })),
      ];
      await from.call("import", {
        file: scratchFile("graph.jsonl", records.map((one) => JSON.stringify(one)).join("\n")),
        format: "memory",
      });
      await from.call("remember", { facts: dated.map((fact) => ({ about: "Dated", ...fact })) });
      const outer = scratchFolder();
      const vault = join(outer, "vault");
      await from.call("export", { format: "markdown", file: vault });

      expect(readdirSync(outer)).toEqual(["vault"]);
      const files = readdirSync(vault).filter((file) => file !== ".cairn");
      expect(new Set(files.map((file) => file.normalize("NFD").toUpperCase())).size).toBe(files.length);
      for (const file of files) {
        expect(file).toMatch(/^(?!\.|(con|lpt1)\.)[^<>:"/\\|?*#^[\]\p{Cc}]*[^. ]\.md$/iu);
        expect(Buffer.byteLength(file)).toBeLessThan(140);
      }
      for (const [, link] of Object.values(filesIn(vault))
        .join("")
        .matchAll(/^- .* \[\[(.*)]] \^/gm))
        expect(files).toContain(`${link}.md`);

      expect((await to.call("import", { file: vault })).skipped).toEqual([]);
      expect(await currentFacts(to)).toEqual(await currentFacts(from));
      // Every note is now read again, and must be found to say what it did.
      for (const file of files) appendFileSync(join(vault, file), "\n");
      for (const actor of [from, to]) {
        const { change, clashes } = await actor.call("import", { file: vault });
        expect([change, clashes]).toEqual([undefined, []]);
        await actor.close();
      }
    });
    await fc.assert(property, {
      seed: 6,
      numRuns: 12,
      endOnFailure: true,
      examples: [[{ entities: everyName, relations: chain, dated: [] }]],
    });
  });
});
