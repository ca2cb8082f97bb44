import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitDocument } from "../../src/knowledge/sources/split.ts";

const para = (n: number): string => `Paragraph ${n} says something that is long enough to stand alone.`;
const lines = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const texts = async (text: string): Promise<string[]> => (await splitDocument(text)).map((part) => part.text);

describe("cutting a document", () => {
  const doc = `---\ntitle: Ops\n---\nOps\n===\n\n${para(1)}\n## The **night** [shift](x.md)\n${para(2)}\n\n${para(3)}\n\nDays\n----\nRun:\n\n\`\`\`sh\n# no heading\n\nls\n\`\`\`\n`;

  test("gives each passage its headings and lines", async () => {
    expect(await splitDocument(doc)).toEqual([
      { text: "---\ntitle: Ops\n---", headings: [], firstLine: 1, lastLine: 3 },
      { text: `Ops\n===\n\n${para(1)}`, headings: ["Ops"], firstLine: 4, lastLine: 7 },
      {
        text: `## The **night** [shift](x.md)\n${para(2)}`,
        headings: ["Ops", "The night shift"],
        firstLine: 8,
        lastLine: 9,
      },
      { text: para(3), headings: ["Ops", "The night shift"], firstLine: 11, lastLine: 11 },
      {
        text: "Days\n----\nRun:\n\n```sh\n# no heading\n\nls\n```",
        headings: ["Ops", "Days"],
        firstLine: 13,
        lastLine: 21,
      },
    ]);
  });

  test.each(["\r\n", "\r"])("is the same with a byte order mark and lines that end in %j", async (end) => {
    expect(await splitDocument(`\uFEFF${doc.replaceAll("\n", end)}`)).toEqual(await splitDocument(doc));
  });

  test("takes no heading from plain text above a rule", async () => {
    const parts = await splitDocument(`${para(1)}\n${para(2)}\n---\n${para(3)}`);
    expect(parts.map((part) => part.headings)).toEqual([[], []]);
  });

  test("keeps code whole, even in a list, and fences each part of a huge block", async () => {
    const code = (count: number): string => `~~~~py\n${lines(count, (n) => `value_${n} = compute(${n})\n`)}\n~~~~`;
    expect(await texts(code(200))).toEqual([code(200)]);
    const nested = code(200).replace(/^(?=.)/gm, "  ");
    expect((await texts(`- first\n- second\n${nested}\n- third`)).filter((text) => text.includes(nested))).toHaveLength(
      1,
    );
    const parts = await texts(code(900));
    expect(parts.length).toBeGreaterThan(5);
    for (const part of parts) expect(part).toMatch(/^~~~~py\nvalue[^~]*\)\s+~~~~$/);
  });

  test("repeats a long table's header, and cuts a long list between its outer items", async () => {
    const header = "| name | port |\n|---|---|\n";
    const rows = lines(600, (n) => `| svc-${n} | ${n} |`);
    const parts = await texts(header + rows);
    expect(parts.length).toBeGreaterThan(3);
    expect(parts.every((part) => part.startsWith(header))).toBe(true);
    expect(parts.map((part) => part.slice(header.length)).join("\n")).toBe(rows);
    for (const part of await texts(lines(300, (n) => `- item ${n}\n  - detail\n    more`)))
      expect(part).toMatch(/^- item[\s\S]*more$/);
  });

  test("leaves the other passages alone when a paragraph is edited or added", async () => {
    const blocks = Array.from({ length: 30 }, (_, n) => (n % 7 === 0 ? `## Part ${n}` : para(n)));
    const before = await texts(blocks.join("\n\n"));
    for (const at of [2, 3, 10, 27]) {
      const edited = await texts(blocks.with(at, `${para(at)} ${para(99).repeat(60)}`).join("\n\n"));
      expect(before.filter((text) => !edited.includes(text))).toEqual([para(at)]);
      expect(await texts(blocks.toSpliced(at, 0, para(99)).join("\n\n"))).toEqual(expect.arrayContaining(before));
    }
  });

  test("changes few parts of a long list when an item is put first", async () => {
    const list = lines(2000, (n) => `- item number ${n}`);
    const after = await texts(`- a new item, at the top\n${list}`);
    expect((await texts(list)).filter((text) => !after.includes(text)).length).toBeLessThanOrEqual(2);
  });

  test("puts every line in one passage, at the number that it gives", async () => {
    const line = fc.constantFrom(
      "",
      "",
      "# h",
      "## i",
      "---",
      "===",
      "```",
      "- a",
      "  - b",
      "    c",
      "> q",
      "a|b",
      "-|-",
      "[a]: b",
      para(1),
      para(2).repeat(20),
    );
    const holds = async (all: string[]): Promise<void> => {
      const seen: number[] = [];
      for (const { text, firstLine, lastLine } of await splitDocument(all.join("\n"))) {
        if (all[lastLine - 1]?.length < 100 && all[firstLine - 1]?.length < 100)
          expect(text).toContain(all.slice(firstLine - 1, lastLine).join("\n"));
        for (let n = firstLine; n <= lastLine; n++) seen.push(n);
      }
      expect([...new Set(seen)].filter((n) => all[n - 1])).toEqual(all.flatMap((one, n) => (one ? n + 1 : [])));
    };
    await fc.assert(fc.asyncProperty(fc.array(line, { maxLength: 60, size: "max" }), holds), { seed: 1, numRuns: 300 });
  });

  test.each([">", "- ", "> # a\nb\n", "[a\n", "a\n\n", "# a\n", "```\n", "x"])(
    "bounds the passages of %j repeated",
    async (unit) => {
      const parts = await texts(unit.repeat(30_000));
      expect(parts.length).toBeLessThanOrEqual(30_000);
      expect(parts.every((part) => part.length < 9000)).toBe(true);
    },
  );
});
