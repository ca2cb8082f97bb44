import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app.ts";
import { operations } from "../../src/catalog.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { databases } from "../support/databases.ts";
import { range } from "../support/graph.ts";
import { actAs } from "../support/owner.ts";
import { scratchFolder } from "../support/scratch.ts";

const PARAGRAPHS = 2500;
const text = range(PARAGRAPHS)
  .map((n) => `Paragraph ${n} of the handbook says how harbour ${n} is to be entered.`)
  .join("\n\n");

describe.each(databases)("calls beside a long one on $name", ({ createDatabase }) => {
  test.each(["read", "write"])("reads end during a %s that never pauses, and see none of it", async (kind) => {
    const settings = loadSettings({ db: await createDatabase(), home: scratchFolder(), embeddings: "none" }, {});
    const app = await App.open(settings, {});
    onTestFinished(() => app.close());
    const caller = { client: "test", connection: "test", role: "agent" } as const;
    const call = async (name, input) => (await app.call(findOp(operations, name), input, { caller })).result;
    await call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    let reading: Promise<object[]> | undefined;
    let seen: object[] | undefined;
    const busy = {
      ...findOp(operations, "tidy"),
      run: (_, { graph }) =>
        graph[kind](async (tx) => {
          if (kind === "write") {
            tx.remove("facts", await tx.open("facts").execute());
            await tx.flush();
          }
          reading = nextTurn()
            .then(() => Promise.all(range(8).map(() => call("open", { names: ["Mira"] }))))
            .then((results) => (seen = results));
          for (let queries = 0; !seen && queries < 200_000; queries++) await tx.open("facts").execute();
          return { answeredMeanwhile: seen?.length };
        }),
    };

    expect((await app.call(busy, {}, { caller })).result.answeredMeanwhile).toBe(8);

    for (const result of await reading) expect(JSON.stringify(result)).toContain("Prefers tea");
    expect(JSON.stringify(await call("open", { names: ["Mira"] })).includes("Prefers tea")).toBe(kind === "read");
  });

  test("reads see all of an ingest or a forget or none of it, and writes land", async () => {
    const cairn = await actAs("agent", await createDatabase());
    const found = async (): Promise<number> => (await cairn.call("status")).counts.passages;
    async function beside(name: string, input: object) {
      let result: object | undefined;
      const long = cairn.call(name, input).then((given) => (result = given));
      const counts = new Set<number>();
      const writes: Promise<object>[] = [];
      do {
        counts.add(await found());
        if (writes.length < 5)
          writes.push(cairn.call("remember", { facts: [{ about: "Log", text: `${name} ${writes.length}` }] }));
        await Promise.race([long, nextTurn()]);
      } while (!result);
      for (const written of await Promise.all(writes)) expect(written).toHaveProperty("change");
      expect([...counts].filter((count) => count !== 0 && count !== PARAGRAPHS)).toEqual([]);
      return result;
    }

    expect(await beside("ingest", { source: "handbook", text })).toMatchObject({ passages: PARAGRAPHS });
    expect(await found()).toBe(PARAGRAPHS);
    expect(await beside("forget", { source: "handbook" })).toMatchObject({ forgotten: { passages: PARAGRAPHS } });
    expect(await found()).toBe(0);
    expect((await cairn.call("recall", { query: "harbour" })).results).toEqual([]);
  });
});
