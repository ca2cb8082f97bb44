import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { range } from "../../../support/graph.ts";
import { followJob } from "../../../support/jobs.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile } from "../../../support/scratch.ts";
import { serve } from "../../../support/serve.ts";

const ROWS = [
  ["about", "type", "tags", "text", "relation", "to", "toType", "validFrom", "validUntil", "source"],
  ["Mira", "person", "staff;remote", 'Says "olá", then\nwaves', "", "", "", "", "", "handbook"],
  ["Mira", "", "", "", "lives_in", "Porto", "", "2015-03-20", "2019-06-25", ""],
  ["Mira", "", "", "", "lives_in", "Porto", "", "2023-01-15", "", ""],
  ["Porto", "city", '["a;b"]', "'=SUM(A1)", "", "", "", "", "", ""],
  ["Oskar", "person", "", "", "", "", "", "", "", ""],
];
const cell = (text: string) => (/[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const csv = (delimiter = ",") => `${ROWS.map((row) => row.map(cell).join(delimiter)).join("\n")}\n`;
const redated = (spelling: string) => csv().replace(/(\d{4})-(\d\d)-(\d\d)/g, spelling);

async function importer(db = createSqliteFile()) {
  const { call } = await actAs("agent", db);
  const run = (content: string | Buffer, input = {}) =>
    call("import", { file: scratchFile("facts.csv", content), ...input });
  return { call, run };
}

async function expectTheFacts(call) {
  expect((await call("open", { names: ["Mira", "Oskar"] })).entities).toMatchObject([
    {
      type: "person",
      tags: ["staff", "remote"],
      facts: [
        { text: 'Says "olá", then\nwaves', source: "handbook" },
        { to: "Porto", validFrom: "2023-01-15" },
      ],
    },
    { type: "person", facts: [] },
  ]);
  const [porto] = (await call("open", { names: ["Porto"], asOf: "2016" })).entities;
  expect(porto).toMatchObject({ type: "city", tags: ["a;b"] });
  expect(porto.facts).toHaveLength(2);
  expect(porto.facts).toContainEqual(expect.objectContaining({ text: "=SUM(A1)" }));
  expect(porto.facts).toContainEqual(expect.objectContaining({ validFrom: "2015-03-20", validUntil: "2019-06-25" }));
}

describe.each(databases)("CSV import on $name", ({ createDatabase }) => {
  test("stores each column, leaves the file alone, and adds nothing when repeated", async () => {
    const { call } = await importer(await createDatabase());
    const file = scratchFile("facts", csv());

    const first = await call("import", { file });
    expect(first).toMatchObject({
      added: { entities: 3, observations: 2, relations: 2 },
      known: { entities: 0 },
      skipped: [],
    });
    await expectTheFacts(call);
    expect(readFileSync(file, "utf8")).toBe(csv());

    const second = await call("import", { file });
    expect([second.known, second.change]).toEqual([first.added, undefined]);
  });
});

test.each(
  Object.entries({
    "a byte-order mark and CRLF": `\ufeff${csv().replaceAll("\n", "\r\n")}`,
    "semicolons and a sep line": `sep=;\n${csv(";")}`,
    tabs: csv("\t"),
    "spaces after commas": csv(", "),
    "a title and blank rows": `People, "2024\n,,,\n\n${csv().replace("\nOskar", "\n\n,,,\nOskar")}\n\n`,
    "other headings": csv().replace(
      /.*/,
      "Subject,Entity Type,TAGS,Observation,Predicate,Object,to_type,Valid from,Valid to,Source",
    ),
    "day-first dates": redated("$3/$2/$1"),
    "month-first dates": redated("$2/$3/$1"),
    "dotted dates": redated("$3.$2.$1"),
    "month names": csv().replace("2015-03-20", '"March 20, 2015"').replace("2019-06-25", "25-Jun-2019"),
  }),
)("a file with %s gives the clean file's result", async (_, content) => {
  const { call, run } = await importer();
  expect((await run(content)).skipped).toEqual([]);
  await expectTheFacts(call);
});

test("bad rows are skipped by their line in the file, and unknown columns are named", async () => {
  const { run } = await importer();
  const lines = [
    "Title",
    "name,text,relation,to,since,colour",
    'Ada,"Two\r\nlines",,,,',
    ",Nobody's,,,,",
    "Ada,,knows,,,",
    "Ada,Born,,,2024-13-01,",
    "Ada,Likes tea, milk,,,,red",
    "Total: 5",
  ];
  const { added, skipped, notices } = await run(lines.join("\r\n"));
  expect(added).toMatchObject({ entities: 1, observations: 1 });
  expect(skipped.map(({ line }) => line)).toEqual([5, 6, 7, 8, 9]);
  expect(notices).toEqual([expect.stringContaining("colour")]);
});

test("what is ambiguous stops the import with its cause before the first batch is written", async () => {
  const { call, run } = await importer();
  const start = `about,text,validFrom\n${range(3000)
    .map((n) => `Node ${n},Exists,\n`)
    .join("")}`;
  for (const [content, message] of [
    [`${start}Ada,Joined,01/02/2024`, /"01\/02\/2024" on line 3002/],
    [`${start}Ada,Joined,13/02/35`, /line 3002 has a two-digit year/],
    [`${start}Ada,"Joined,\nBo,Left,\n`, /line 3002 has a double quote/],
    [`${start}Ada,Joined,24-03-10`, /its first number or its last/],
    [`${start}A,x,13/02/2024\nB,x,02/13/2024\nC,x,01/02/2024`, /line 3002 has the day first and line 3003 the month/],
    ["Ada,Joined\n", /no header/],
  ] as const)
    await expect(run(content)).rejects.toThrow(message);
  expect((await call("status")).counts.entities).toBe(0);

  await run("about,text,validFrom\nAda,Joined,01/02/2024", { dateOrder: "dmy" });
  await run("about,text,validFrom\nAda,Spoke,01/02/2024", { dateOrder: "mdy" });
  const { facts } = (await call("open", { names: ["Ada"] })).entities[0];
  expect(facts.map(({ validFrom }) => validFrom).sort()).toEqual(["2024-01-02", "2024-02-01"]);
});

test.each([
  [
    ["10-Mar-24", "1 Jun 87", "Mar 5, 24"],
    ["2024-03-10", "1987-06-01", "2024-03-05"],
  ],
  [
    ["01/02/2024", "13/02/2024"],
    ["2024-02-01", "2024-02-13"],
  ],
  [
    ["1/2/24", "2/13/24"],
    ["2024-01-02", "2024-02-13"],
  ],
  [
    ["01.02.2024", "02/13/2024"],
    ["2024-02-01", "2024-02-13"],
  ],
  [
    ["01.02.2024", "02.13.2024"],
    ["2024-01-02", "2024-02-13"],
  ],
  [
    ["45361", "45361.75", "2024"],
    ["2024-03-10", "2024-03-10T18:00:00Z", "2024"],
  ],
])("the dates %j are read as %j", async (written, meant) => {
  const { call, run } = await importer();
  await run(`about;text;since\n${written.map((date, row) => `Ada;Fact ${row};${date}`).join("\n")}`);
  const { facts } = (await call("open", { names: ["Ada"] })).entities[0];
  expect(facts.sort((a, b) => a.text.localeCompare(b.text)).map(({ validFrom }) => validFrom)).toEqual(meant);
});

test("a last row settles the order of dates, and shows the encoding, of all before it", async () => {
  const { call, run } = await importer();
  const rows = `about,text,since\nAda,Joined,01/02/2024\n${"Bo,Says nothing of any note at all,\n".repeat(4000)}`;
  await run(Buffer.from(`${rows}Zoë,Paid 5 \x80 \x96 \x93cash\x94,02/13/2024`, "latin1"));
  expect((await call("open", { names: ["Ada", "Zoë"] })).entities).toMatchObject([
    { facts: [{ validFrom: "2024-01-02" }] },
    { facts: [{ text: "Paid 5 € – “cash”" }] },
  ]);
});

test.each([
  ["UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Windows-1252", (text: string) => Buffer.from(text, "latin1")],
])("facts and a curriculum are read from %s", async (_, encode) => {
  const { call } = await importer();
  await call("import", { file: scratchFile("facts.txt", encode(csv("\t"))) });
  await expectTheFacts(call);
  const file = scratchFile("course.txt", encode("topic\tprerequisites\r\nBrüche\t\r\nMaße\tBrüche\r\n"));
  expect(await call("import", { file })).toMatchObject({ curriculum: true, added: { entities: 2, relations: 1 } });
  expect((await call("open", { names: ["Brüche", "Maße"] })).entities).toHaveLength(2);
});

test("CSV sent as text over HTTP is checked at once, or imported by a job", async () => {
  const rest = (await serve({ db: createSqliteFile() })).rest();
  const { added } = await rest.call("import", { text: csv(";"), dryRun: true });
  const { job } = await rest.call("import", { text: csv(";") });
  expect((await followJob(rest, job)).result.added).toEqual(added);
  await expectTheFacts(rest.call);
});
