import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app.ts";
import { inInstalments, prepareSource, type SourceInput } from "../../src/knowledge/sources/prepare.ts";
import { storeSource } from "../../src/knowledge/sources/store.ts";
import { renameSource, retireSource } from "../../src/knowledge/sources/versions.ts";
import { graphFor } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { databases } from "../support/databases.ts";
import { embeddingsServer } from "../support/embeddings-server.ts";
import { actAs } from "../support/owner.ts";
import { scratchFolder } from "../support/scratch.ts";

const doc = (...numbers: number[]) => numbers.map((n) => `# Step ${n}\n\nValve v${n} opens first.`).join("\n\n");

describe.each(databases)("the source of a file on $name", ({ createDatabase }) => {
  async function start(options: object = {}) {
    const db = await createDatabase();
    const owner = await actAs("owner", db, options);
    const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {}), {});
    onTestFinished(() => app.close());
    const graph = graphFor(app.runtime, { client: "test", connection: "one", role: "owner" }, "import");
    const write = (work) => graph.write(async (tx) => ({ result: await work(tx) }));
    async function save(source: string, more: Partial<SourceInput>) {
      const delivery = await prepareSource({ source, replace: true, place: source, ...more });
      await write((tx) => storeSource(tx, delivery, { notice: () => {} }));
    }
    const stored = async (name: string) => (await owner.call("source", { name, limit: 200 })).passages;
    const found = async (query: string) => (await owner.call("recall", { query, kinds: ["passage"] })).results;
    return { owner, write, save, stored, found };
  }

  test("a new name keeps passages, facts and history, and frees the old one", async () => {
    const { owner, write, save, stored, found } = await start();
    await save("a.md", { text: doc(1, 2), title: "alpha" });
    await owner.call("remember", { source: "a.md", facts: [{ about: "Plant", text: "Starts", quote: "v1 opens" }] });
    const ids = (await stored("a.md")).map(({ id }) => id);
    await write((tx) => renameSource(tx, "a.md", { name: "b.md" }));
    await save("b.md", { text: doc(1, 2), title: "bravo" });
    await save("a.md", { text: doc(1, 2) });
    expect(await stored("b.md")).toMatchObject([{ id: ids[0], facts: [{ source: "b.md" }] }, { id: ids[1] }]);
    expect(await found("bravo")).toHaveLength(2);
    expect(await found("alpha")).toEqual([]);
    expect((await owner.call("history", { about: "b.md" })).changes).toHaveLength(4);
    await owner.call("erase", { source: "a.md" });
    expect(await stored("b.md")).toHaveLength(2);
  });

  test("of two files with the same text, one can go", async () => {
    const { write, save, found } = await start();
    for (const name of ["a.md", "b.md"]) await save(name, { text: doc(1) });
    await write((tx) => retireSource(tx, "a.md"));
    expect(await found("valve v1")).toMatchObject([{ source: "b.md" }]);
    expect(await found("which valve opened first previously")).toMatchObject([
      { source: "a.md", removedAt: expect.any(String) },
      { source: "b.md" },
    ]);
  });

  test("instalments store what the whole text would", async () => {
    const { save, stored } = await start();
    for (const text of [doc(1, 2, 3, 2, 4, 5), doc(9, 5, 2, 2, 1)]) {
      for await (const part of inInstalments("large", text, 50)) await save("large", part);
      await save("whole", { text });
      const [large, whole] = [await stored("large"), await stored("whole")];
      expect(large).toEqual(whole.map((passage) => ({ ...passage, id: expect.any(String) })));
    }
  });

  test("only new passages are embedded, whatever the lines and the title", async () => {
    const server = await embeddingsServer();
    const { owner, save } = await start({ embeddings: undefined, env: server.env });
    await save("a.md", { text: doc(1, 2, 3), title: "alpha" });
    await owner.call("index");
    server.requests.length = 0;
    await save("a.md", { text: doc(0, 1, 2, 3), title: "bravo" });
    await owner.call("index");
    expect(server.requests.flatMap(({ input }) => input)).toEqual([expect.stringContaining("v0")]);
  });
});
