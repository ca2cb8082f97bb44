import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { exported } from "../../../support/exports.ts";
import { entity, linesOf, memoryJsonl, range, relation, remember } from "../../../support/graph.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";
import { serve } from "../../../support/serve.ts";

async function holding(db: string, content: string) {
  const cairn = await actAs("agent", db);
  expect((await cairn.call("import", { file: scratchFile("memory.jsonl", content) })).skipped).toEqual([]);
  return cairn;
}

describe.each(databases)("export on $name", ({ createDatabase }) => {
  test("subdomains, times and unknown fields go in and come out again, even times that cannot be read", async () => {
    const entities = [
      {
        ...entity("Ada", ["Born", "Rows"]),
        subdomain: "people",
        observationTimes: [{ content: "Born", occurredAt: "1990-02-01" }],
        hue: 3,
      },
      { ...entity("Bo", ["Left"]), observationTimes: [{ content: "Left", occurredAt: "last spring" }] },
    ];
    const current = [
      { ...relation("Ada", "knows", "Bo"), validFrom: "2020", validTo: "never" },
      { ...relation("Bo", "knows", "Ada"), validFrom: "2002", validTo: "2001" },
    ];
    const ended = {
      ...relation("Ada", "rents", "Flat"),
      validFrom: "2001",
      validTo: "2002-03-04T05:06:07+01:00",
      weight: 2,
    };
    const content = `${memoryJsonl(entities, [...current, ended])}\n`;
    const cairn = await holding(await createDatabase(), content);
    expect((await exported(cairn, "domain")).text).toBe(content);
    expect(await exported(cairn, "memory")).toMatchObject({
      text: memoryJsonl(entities, current),
      notices: [expect.stringContaining("1 ended")],
    });
    expect(await linesOf(cairn, "Ada", { asOf: "2001-06" })).toContain("Ada rents Flat");
    expect((await cairn.call("import", { file: scratchFile("again.json", content) })).change).toBeUndefined();
  });

  test("CSV has a row for each fact, and no cell that a spreadsheet would run", async () => {
    const cairn = await actAs("agent", await createDatabase());
    await remember(
      cairn,
      { about: "=1+1", type: "@sum", tags: ["a", "b"], text: '-2, "net"\nof tax' },
      {
        about: "'Zoë",
        tags: ["x;y"],
        relation: "+one",
        to: "Lone",
        toType: "place",
        validFrom: "2001",
        validUntil: "2002",
      },
    );
    expect((await exported(cairn, "csv")).text.split("\r\n")).toEqual([
      "\ufeffabout,type,tags,text,relation,to,toType,validFrom,validUntil,source",
      `'=1+1,'@sum,"a;b","'-2, ""net""\nof tax",,,,,,`,
      `''Zoë,thing,"[""x;y""]",,'+one,Lone,place,2001,2002,`,
      "Lone,place,,,,,,,,",
      "",
    ]);
  });

  test("a CSV export imports to the same entities and facts", async () => {
    const [first, second] = [
      await actAs("agent", await createDatabase()),
      await actAs("agent", await createDatabase()),
    ];
    const awkward = ["=1", "'=1", "-", " pad ", 'a,"b";c', "x\ny", "\ttab", "[1]", "蔵書😀"];
    const facts = awkward.flatMap((word) => [
      { about: `${word}.`, type: word, tags: [word, "plain"], text: word },
      {
        about: `${word}.`,
        relation: word,
        to: "Hub",
        toType: "place",
        validFrom: "2001-02",
        validUntil: "2003-04-05T06:07:08+09:00",
      },
    ]);
    await first.call("remember", { facts, source: "@notes" });
    const { text } = await exported(first, "csv");
    expect((await second.call("import", { file: scratchFile("facts.csv", text) })).skipped).toEqual([]);
    for (const format of ["csv", "domain"])
      expect(await exported(second, format)).toEqual(await exported(first, format));
  });

  test("GraphML and Mermaid draw what holds now, with missing ends, and text stays text", async () => {
    const name = 'A&<b>"]]>\r\u0007';
    const relations = [relation(name, "x|y", "Ghost"), { ...relation(name, "was", "Gone"), validTo: "2001" }];
    const cairn = await holding(await createDatabase(), memoryJsonl([entity(name, ["</node>"])], relations));

    const { text: xml } = await exported(cairn, "graphml");
    const nodes = [...xml.matchAll(/<node id="(\w+)"><data key="node_label">([^<]*)</g)];
    expect(nodes.map((match) => match[2])).toEqual(['A&#38;&#60;b&#62;"]]&#62;&#13;\ufffd', "Ghost"]);
    expect(xml.match(/<\/node>/g)).toHaveLength(2);
    expect(xml.match(/source=.*?>/g)).toEqual([`source="${nodes[0][1]}" target="${nodes[1][1]}">`]);

    expect((await exported(cairn, "mermaid")).text.split("\n")).toEqual([
      "flowchart LR",
      `  ${nodes[0][1]}["A#38;#60;b#62;#34;#93;#93;#62;#13;#7;"]`,
      `  ${nodes[1][1]}("Ghost")`,
      `  ${nodes[0][1]} -->|"x#124;y"| ${nodes[1][1]}`,
      "",
    ]);
  });
});

test("a graph of several batches is whole in every format, and Mermaid's limits are named", async () => {
  const size = 1100;
  const content = memoryJsonl(
    range(size).map((n) => entity(`E${n}`)),
    range(size).map((n) => relation(`E${n}`, "next", `E${(n + 1) % size}`)),
  );
  const cairn = await holding(createSqliteFile(), content);
  for (const format of ["memory", "domain", "csv", "graphml", "mermaid"]) {
    const { text, notices, ...counts } = await exported(cairn, format);
    expect([counts, text.match(/next/g).length]).toEqual([{ entities: size, relations: size }, size]);
    expect(notices).toEqual(format === "mermaid" ? [expect.stringContaining("maxEdges")] : undefined);
  }
});

test("a path gets a private file in the format that its extension names, and is never overwritten", async () => {
  const cairn = await holding(createSqliteFile(), memoryJsonl([entity("Ada")]));
  const folder = scratchFolder();
  const path = join(folder, "People.CSV");
  await cairn.call("export", { file: path });
  expect(await cairn.failure("export", { file: path, format: "mermaid" })).toBe("file_exists");
  expect(readFileSync(path, "utf8")).toBe((await exported(cairn, "csv")).text);
  expect([readdirSync(folder), statSync(path).mode & 0o077]).toEqual([["People.CSV"], 0]);
});

test("the whole history is not written under a name that promises something else", async () => {
  const cairn = await holding(createSqliteFile(), memoryJsonl([entity("Ada")]));
  const folder = scratchFolder();
  for (const path of [folder, `${folder}/vault/`, join(folder, "notes.md"), join(folder, "people.xlsx")])
    await expect(cairn.call("export", { file: path })).rejects.toThrow(/is a folder|no format is one file/);
  expect(readdirSync(folder)).toEqual([]);
  for (const [name, format] of [["all"], ["all.json"], ["all.2024-03-10"], ["all.bak", "cairn"]]) {
    const path = join(folder, String(name));
    await cairn.call("export", { file: path, format });
    expect(readFileSync(path, "utf8")).toMatch(/^\{"format":"cairn"/);
  }
});

test("the export of a project that was never used says so", async () => {
  const cairn = await actAs("agent", createSqliteFile());
  expect((await exported(cairn, "csv")).notices).toEqual([expect.stringContaining("Nothing was ever stored")]);
});

test("an export that cannot come back in is refused as what it is", async () => {
  const cairn = await holding(createSqliteFile(), memoryJsonl([entity("Ada")]));
  const lines = (await exported(cairn, "cairn")).text.trim().split("\n");
  for (const [content, message] of [
    [JSON.stringify(JSON.parse(`[${lines}]`), null, 2), /was edited/],
    [`[${lines}]`, /was edited/],
    ['<?xml version="1.0"?><graphml><graph><node id="a"/></graph></graphml>', /is XML/],
  ])
    await expect(cairn.call("import", { file: scratchFile("export", content) })).rejects.toThrow(message);
});

test("a download has its format's type and extension, and leaves no file behind", async () => {
  const spool = scratchFolder();
  const server = await serve({ env: { TMPDIR: spool } });
  await remember(server.rest(), { about: "Zoë", text: "Rows" });
  for (const [format, type, extension] of [
    ["csv", "text/csv", "csv"],
    ["graphml", "application/graphml+xml", "graphml"],
    ["mermaid", "text/vnd.mermaid", "mmd"],
  ]) {
    const url = `${server.url}/v1/export?format=${format}`;
    const response = await fetch(url);
    const body = Buffer.from(await response.arrayBuffer());
    expect(body.toString()).toContain("Zoë");
    expect(response.headers.get("content-type")).toBe(`${type}; charset=utf-8`);
    expect(response.headers.get("content-disposition")).toBe(`attachment; filename="cairn-${format}.${extension}"`);
    expect((await fetch(url, { method: "HEAD" })).headers.get("content-length")).toBe(String(body.length));
  }
  expect((await fetch(`${server.url}/v1/export?format=markdown`)).status).toBe(400);
  expect(readdirSync(spool).filter((name) => name.startsWith("cairn"))).toEqual([]);
});
