import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { chromiumPath, launchChromium } from "../../../scripts/chromium.mjs";
import { convert } from "../../../src/features/transfer/documents/convert/thread.ts";
import { readDocument } from "../../../src/features/transfer/documents/read.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { type Drawn, docxOf, pdfOf } from "../../support/documents.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const read = (name: string, content: string | Buffer) => readDocument(scratchFile(name, content));
const said = (text: string): string => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;

const LONG =
  "The ferry leaves from the northern pier every morning at seven, and returns in the late afternoon unless the harbour master has closed the channel. Zoë sets max_retries.";
const PAGE = `<title>Boats &amp; crews</title><style>.secret { display: none } @media (max-width: 1px) { p { display: none } }</style>
<script>document.title += ""</script><h1>Harbour</h1><p>${LONG}</p>
<p class="secret">one</p><p hidden>two</p><p style="visibility: hidden">three</p><!-- four -->
<h2>Checks</h2><ul><li>Fuel<ul><li>Reserve tank</li></ul></li></ul><ol start="3"><li>Cast off</li></ol>
<table><tr><th>Boat<th>Seats<th>Note<tr><td>Tern<td><td>a|b<tr><td>Puffin<td>12<td>Slow</table>`;
const MARKDOWN = `# Harbour

${LONG}

## Checks

- Fuel
  - Reserve tank

3. Cast off

| Boat | Seats | Note |
| --- | --- | --- |
| Tern |  | a\\|b |
| Puffin | 12 | Slow |`;

test("a web page keeps its form, without what a reader would not see", async () => {
  expect(await read("page.html", PAGE)).toEqual({ title: "Boats & crews", text: MARKDOWN });
  const spans =
    '<table><tr><td>Port<td>Boat<tr><td rowspan="2">Oban<td>Tern<tr><td>Puffin</table><pre>a<br>  b</pre>10<sup>6</sup>';
  expect(await read("spans.htm", spans)).toEqual({
    text: "| Port | Boat |\n| --- | --- |\n| Oban | Tern |\n| Oban | Puffin |\n\n```\na\n  b\n```\n\n10^6",
  });
});

test.skipIf(!chromiumPath)("a page that Chromium printed reads as the page does", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setContent(PAGE);
  const printed = await page.pdf({ tagged: true, displayHeaderFooter: true, margin: { top: 60, bottom: 60 } });
  expect(await read("page.pdf", printed)).toEqual({ title: "Boats & crews", text: MARKDOWN });
});

test("a PDF without tags is read by its layout, and a page without text is named", async () => {
  const row = (y: number, ...cells: string[]): Drawn[] => cells.map((cell, at) => [cell, 50 + 100 * at, y]);
  const pdf = pdfOf([
    [
      ["Harbour", 50, 50, 20],
      ["The ferry leaves from the northern pier every morn-", 50, 80],
      ["ing at seven, and returns late in the afternoon unless", 50, 92],
      ["the master of the harbour has closed the channel to", 50, 104],
      ["1", 300, 780],
    ],
    [
      ["all boats.", 50, 50],
      ["\x95 Fuel", 50, 80],
      ["\x95 Radio", 50, 92],
      ...row(120, "Boat", "Seats", "Note"),
      ...row(132, "Tern", "", "New"),
      ["2", 300, 780],
    ],
    [],
  ]);
  expect(await read("plain.pdf", pdf)).toEqual({
    text: `# Harbour

The ferry leaves from the northern pier every morning at seven, and returns late in the afternoon unless the master of the harbour has closed the channel to all boats.

- Fuel
- Radio

| Boat | Seats | Note |
| --- | --- | --- |
| Tern |  | New |`,
    missing: expect.stringContaining("no text on page 3"),
  });
});

test("a Word file keeps its form and footnotes, without hidden or deleted text", async () => {
  expect(await readDocument("test/fixtures/documents/pandoc.docx")).toEqual({
    title: "Boats & crews",
    text: `# Boats & crews

## Checks

Zoë sets max_retries.[1]

- Fuel
  - Reserve tank

1. Cast off
2. Sound the horn

| Boat | Seats |
| --- | --- |
| Tern |  |
| Puffin | 12 |

1. Since May.`,
  });
  const hidden =
    "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>one</w:t></w:r><w:del><w:r><w:delText>two</w:delText></w:r></w:del></w:p>";
  expect(await read("edited.docx", docxOf(hidden + said("Shown")))).toEqual({ text: "Shown" });
});

test("a file that takes too long or too much memory is stopped, and the next is read", async () => {
  const huge = { kind: "html", html: "<p>word ".repeat(1_000_000) } as const;
  await expect(convert(huge, { seconds: 0, megabytes: 1024 })).rejects.toThrow("more than 0 seconds");
  await expect(convert(huge, { seconds: 120, megabytes: 30 })).rejects.toThrow("more than 30 MB of memory");
  expect(await read("next.html", "<p>Next")).toEqual({ text: "Next" });
});

describe.each(databases)("on $name", ({ createDatabase }) => {
  test("each file that cannot be read is named with its cause, and the rest go through", async () => {
    const good = pdfOf([[["The lighthouse is painted in June.", 50, 50]]]);
    const [key, compound] = [`<${"ab".repeat(32)}>`, Buffer.from("d0cf11e0a1b11ae1", "hex")];
    const bad: Record<string, [Buffer, string]> = {
      "bomb.docx": [docxOf(" ".repeat(65 * 2 ** 20)), "unpacks to more than"],
      "cut.docx": [docxOf(said("Lost")).subarray(0, 100), "damaged"],
      "cut.pdf": [good.subarray(0, 200), "damaged"],
      "locked.docx": [Buffer.concat([compound, Buffer.from("EncryptedPackage", "utf16le")]), "encrypted"],
      "locked.pdf": [
        pdfOf([[]], `/ID[${key}${key}]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O${key}/U${key}>>`),
        "encrypted",
      ],
      "old.doc": [compound, "save it as .docx"],
      "scan.pdf": [pdfOf([[]]), "OCR"],
    };
    const folder = scratchFolder();
    const files = { "a.pdf": good, "b.docx": docxOf(said("The kiln cracked.")), "c.html": PAGE };
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
    for (const [name, [bytes]] of Object.entries(bad)) writeFileSync(join(folder, name), bytes);

    const { call } = await actAs("agent", await createDatabase());
    const { added, skipped } = await call("import", { file: folder });
    expect(added).toMatchObject({ sources: 3 });
    expect(skipped).toMatchObject(
      Object.entries(bad).map(([file, [, cause]]) => ({ file, reason: expect.stringContaining(cause) })),
    );
    for (const query of ["lighthouse is painted", "kiln cracked", "northern pier"])
      expect(JSON.stringify((await call("recall", { query })).results)).toContain(query);
  });
});

test.each([
  ["one.pdf", pdfOf([[["Zo\xeb rows", 50, 50]]])],
  ["one.docx", docxOf(said("Zoë rows"))],
  ["one.html", Buffer.from("<p>Zoë rows to the café in Köln", "latin1")],
  ["one.txt", Buffer.from("\ufeffZoë rows", "utf16le")],
  ["memory.jsonl", Buffer.from('\ufeff{"name":"Crew","observations":["Zoë rows"]}\r\n', "utf16le")],
  ["memory.json", Buffer.from('{"name":"Crew","observations":["Zoë rows"]}\r\n', "latin1")],
])("%s is imported by itself", async (name, bytes) => {
  const { call } = await actAs("agent", createSqliteFile());
  await call("import", { file: scratchFile(name, bytes) });
  expect(JSON.stringify((await call("recall", { query: "rows" })).results)).toContain("Zoë rows");
});
