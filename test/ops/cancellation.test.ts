import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app.ts";
import { operations } from "../../src/catalog.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { databases } from "../support/databases.ts";
import { embeddingsServer } from "../support/embeddings-server.ts";
import { entity, memoryJsonl, range } from "../support/graph.ts";
import { actAs } from "../support/owner.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";

const notes = (count: number) => memoryJsonl(range(count).map((n) => entity(`Note ${n}`, [`Has number ${n}`])));

/** Options that cancel a call the first time that it calls back. */
function cancelledAt(callback: "onProgress" | "onOutput") {
  const controller = new AbortController();
  return { signal: controller.signal, [callback]: () => controller.abort() };
}

/** Aborts as soon as the call has begun. */
function soon() {
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  return controller.signal;
}

describe.each(databases)("a cancelled call on $name", ({ createDatabase }) => {
  test("stores nothing of a write that had begun, and leaves its key unused", async () => {
    const cairn = await actAs("agent", await createDatabase());
    const input = {
      source: "long",
      text: range(40)
        .map((n) => `Paragraph ${n} is here.`)
        .join("\n\n"),
    };
    expect(await cairn.failure("ingest", input, { signal: AbortSignal.abort() })).toBe("cancelled");
    expect(await cairn.failure("ingest", input, { signal: soon(), idempotencyKey: "k" })).toBe("cancelled");
    expect((await cairn.call("history")).changes).toEqual([]);
    const short = { source: "short", text: "One line." };
    const more = { signal: new AbortController().signal, idempotencyKey: "k" };
    expect(await cairn.call("ingest", short, more)).toHaveProperty("change");
    expect(await cairn.failure("status", {}, { signal: "stop" })).toBe("invalid_input");
  });

  test("stops any read at its next query, but not a call that has stored its change", async () => {
    const app = await App.open(
      loadSettings({ db: await createDatabase(), home: scratchFolder(), embeddings: "none" }, {}),
      {},
    );
    onTestFinished(() => app.close());
    const caller = { client: "test", connection: "test", role: "agent" } as const;
    const controller = new AbortController();
    const endless = {
      ...findOp(operations, "tidy"),
      run: (_, { graph }) =>
        graph.read(async (view) => {
          setImmediate(() => controller.abort());
          for (let queries = 0; queries < 200_000; queries++) await view.versions("facts").execute();
        }),
    };
    await expect(app.call(endless, {}, { caller, signal: controller.signal })).rejects.toMatchObject({
      code: "cancelled",
    });

    const [remember, late] = [findOp(operations, "remember"), new AbortController()];
    const followedUp = {
      ...remember,
      async run(input, context) {
        const result = await remember.run(input, context);
        late.abort();
        await context.graph.read((view) => view.versions("facts").execute());
        return result;
      },
    };
    const facts = [{ about: "Mira", text: "Prefers tea" }];
    expect((await app.call(followedUp, { facts }, { caller, signal: late.signal })).result).toHaveProperty("change");
  });

  test("stops a query", async () => {
    const query =
      "UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b UNWIND range(1, 9999) AS c RETURN sum(a + b + c)";
    const env = { CAIRN_CYPHER_TIMEOUT: "3600" };
    const patient = await actAs("agent", await createDatabase(), { env });
    expect(
      await patient.call("cypher", { query }, { signal: AbortSignal.timeout(300) }).catch((error) => error),
    ).toMatchObject({ code: "cancelled", message: "The call was cancelled." });
  });

  test("stops an import between batches, which the next goes on from, and leaves no part of an export", async () => {
    const cairn = await actAs("owner", await createDatabase());
    const file = scratchFile("memory.jsonl", notes(1500));
    const error = await cairn.call("import", { file }, cancelledAt("onProgress")).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "cancelled", message: expect.stringContaining("between two batches") });
    const { added } = await cairn.call("import", { file });
    expect(added.entities).toBeGreaterThan(0);
    expect(added.entities).toBeLessThan(1500);
    expect((await cairn.call("history")).changes).toHaveLength(1);

    for (const format of ["cairn", "memory", "csv"])
      expect(await cairn.failure("export", { format }, cancelledAt("onOutput"))).toBe("cancelled");
    const folder = scratchFolder();
    expect(await cairn.failure("export", { file: join(folder, "all.jsonl") }, { signal: soon() })).toBe("cancelled");
    expect(readdirSync(folder)).toEqual([]);

    const vault = { format: "markdown", file: join(folder, "vault") };
    expect(await cairn.failure("export", vault, cancelledAt("onProgress"))).toBe("cancelled");
    expect(await cairn.call("export", vault)).toMatchObject({ entities: 1500 });
    expect(existsSync(join(vault.file, "Note 1499.md"))).toBe(true);
  });

  test("stops waiting for a model", async () => {
    const model = await embeddingsServer({ fault: "hang" });
    const cairn = await actAs("agent", await createDatabase(), { embeddings: "openai:small", env: model.env });
    await cairn.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    for (const [name, input] of [
      ["recall", { query: "tea" }],
      ["index", {}],
    ] as const) {
      const [controller, before] = [new AbortController(), model.requests.length];
      const code = cairn.failure(name, input, { signal: controller.signal });
      await expect.poll(() => model.requests.length).toBeGreaterThan(before);
      controller.abort();
      expect(await code).toBe("cancelled");
    }
  });
});
