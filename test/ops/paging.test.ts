import { describe, expect, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { range, remember } from "../support/graph.ts";
import { actAs } from "../support/owner.ts";

// Ids and punctuation make JSON denser in tokens than prose, which has about four characters to one.
const tokens = (text: string) => text.length / 3;

function expectEachOnce(items: string[], count: number) {
  expect(items).toHaveLength(count);
  expect(new Set(items).size).toBe(count);
}

describe.each(databases)("paging on $name", ({ createDatabase }) => {
  test("large results stay under 25,000 tokens, say how to go on, and page through everything once", async () => {
    const db = await createDatabase();
    const server = await connect({ db });
    const texts = range(2000).map((n) => `Shipped parcel ${n} from the north warehouse`);
    await remember(
      server,
      ...texts.map((text) => ({ about: "Depot", text })),
      ...range(2999).map((n) => ({ about: `Shop ${n}`, text: "Waits for a parcel" })),
    );

    const reads = [
      ["open", { names: ["Depot"] }],
      ["recall", { query: "parcel", limit: 1000 }],
      ["recall", { limit: 1000 }],
    ];
    for (const [tool, input] of reads) {
      const result = await server.result(tool, input);
      const { cursor, notices } = result.structuredContent;
      expect(tokens(textOf(result)), tool).toBeLessThan(25_000);
      expect(tokens(JSON.stringify(result.structuredContent)), tool).toBeLessThan(25_000);
      expect(notices.join(), tool).toContain("cursor");
      for (const part of [cursor, ...notices]) expect(textOf(result), tool).toContain(part);
    }

    const opened = await server.pages("open", { names: ["Depot"] });
    expect(opened.flatMap(({ entities }) => entities[0].facts.map(({ text }) => text))).toEqual(texts.toReversed());
    expect(opened.at(-1).notices).toBeUndefined();
    for (const [tool, input] of reads.slice(1)) {
      const pages = await server.pages(tool, input);
      expectEachOnce(
        pages.flatMap(({ results }) => results.map(({ id }) => id)),
        4999,
      );
    }

    const profile = await connect({ db, profile: "memory" });
    const { entities } = await profile.call("search_nodes", { query: "parcel" });
    expect(entities, "the memory profile has no budget").toHaveLength(3000);
    expect(entities[0].observations).toEqual(texts);
  });

  test("status pages through the projects, all of which the list of projects still gives at once", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    for (const n of range(150)) await owner.call("projectCreate", { name: `${"long/".repeat(45)}${n}` });
    const pages = await (await connect({ db })).pages("status");
    expect(pages).toHaveLength(2);
    for (const page of pages) expect(tokens(JSON.stringify(page))).toBeLessThanOrEqual(10_000);
    expect(pages[0]).toMatchObject({ counts: { facts: 0 }, notices: [expect.stringContaining(pages[0].cursor)] });
    const { projects } = await owner.call("projectList");
    expect(projects).toHaveLength(151);
    expect(pages.flatMap((page) => page.projects)).toEqual(projects);
  });

  test("every read pages under a small maxTokens", async () => {
    const server = await connect({ db: await createDatabase() });
    const names = range(40).map((n) => `Spoke ${n}`);
    for (const to of names) await remember(server, { about: "Hub", relation: "feeds", to });

    const reads = [
      ["open", { names }, (page) => page.entities.flatMap(({ facts }) => facts)],
      ["recall", { query: "feeds", limit: 40 }, (page) => page.results],
      ["explore", { from: "Hub" }, (page) => page.relations],
      ["history", {}, (page) => page.changes],
    ];
    for (const [tool, input, itemsOf] of reads) {
      const pages = await server.pages(tool, { ...input, maxTokens: 300 });
      expect(pages.length, tool).toBeGreaterThan(1);
      expectEachOnce(
        pages.flatMap(itemsOf).map(({ id }) => id),
        40,
      );
    }
  });

  test("a write between two pages of history repeats nothing and skips nothing", async () => {
    const server = await connect({ db: await createDatabase() });
    for (const n of range(20)) await remember(server, { about: "Mira", text: `Note ${n}` });
    const { changes } = await server.call("history");

    const first = await server.call("history", { maxTokens: 300 });
    await remember(server, { about: "Mira", text: "Meanwhile" });
    const rest = await server.pages("history", { maxTokens: 300, cursor: first.cursor });

    expect([first, ...rest].flatMap((page) => page.changes)).toEqual(changes);
  });

  test("one fact larger than the budget neither floods the client nor blocks the facts after it", async () => {
    const server = await connect({ db: await createDatabase() });
    const { ids } = await remember(
      server,
      { about: "Log", text: "entry ".repeat(100_000) },
      { about: "Log", text: "Last entry" },
    );

    const opened = await server.pages("open", { names: ["Log"] });
    const recalled = await server.pages("recall", { query: "entry" });
    for (const page of [...opened, ...recalled]) expect(tokens(JSON.stringify(page))).toBeLessThan(25_000);
    expect(opened[0].notices).toBeDefined();
    expect(opened.flatMap(({ entities }) => entities[0].facts.map(({ id }) => id))).toEqual(ids.toReversed());
  });
});
