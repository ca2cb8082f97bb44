import { describe, expect, onTestFinished, vi } from "vitest";
import { App, settingsFor } from "../../../../src/app.ts";
import { ingest } from "../../../../src/features/memory/ingest.ts";
import { remember } from "../../../../src/features/memory/remember.ts";

import { indexerService } from "../../../../src/features/recall/index.ts";
import { databases } from "../../../support/databases.ts";
import { range } from "../../../support/graph.ts";
import { localModelEnv, modelTest } from "../../../support/models.ts";
import { scratchFolder } from "../../../support/scratch.ts";

describe.each(databases)("a fact written during a batch, on $name", ({ createDatabase }) => {
  modelTest.for([40, 300])("is embedded ahead of %i passages, and without them", async (passages) => {
    const env = { ...localModelEnv, CAIRN_HOME: scratchFolder(), CAIRN_DB: await createDatabase() };
    const app = await App.open(await settingsFor({}, env), env);
    onTestFinished(() => app.close());
    const caller = { client: "test", connection: "test", role: "owner" } as const;
    const call = (op, input: object) => app.call(op, input, { caller });
    const text = range(passages).map((n) => `# Day ${n}\n\n${`The tide stood at mark ${n}. `.repeat(30)}`);
    await call(ingest, { source: "tides", text: text.join("\n\n") });

    const indexer = await app.runtime.use(indexerService).named(app.runtime.defaultProject);
    const { embed } = indexer.embedder;
    await embed(["Loads the model"], "query");
    const asked = vi
      .spyOn(indexer.embedder, "embed")
      .mockImplementation((texts, need, signal) =>
        need === "document"
          ? new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)))
          : embed(texts, need, signal),
      );
    indexer.pass(app.runtime.defaultProject).catch(() => {});
    await vi.waitFor(() => expect(asked).toHaveBeenCalledOnce(), 30_000);

    await call(remember, { facts: [{ about: "Mira", text: "Keeps bees" }] });
    const [, [texts, need], ...rest] = asked.mock.calls;
    expect([need, rest]).toEqual(["awaited", []]);
    expect(texts.join()).toContain("Keeps bees");
    expect(texts.join()).not.toContain("tide");
  });
});
