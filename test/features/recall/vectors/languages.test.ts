import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER } from "../../../../src/models/known.ts";
import { connect } from "../../../support/connect.ts";
import { databases } from "../../../support/databases.ts";
import { embedderFolder, localModelEnv, modelTest, multilingualTest } from "../../../support/models.ts";
import { cairnJson } from "../../../support/process.ts";
import { scratchFolder } from "../../../support/scratch.ts";

const [ENGLISH, MULTILINGUAL] = [`local:${DEFAULT_EMBEDDER}`, `local:${MULTILINGUAL_EMBEDDER}`];
const german = ["Verträgt keine Milch", "Fährt mit dem Rad zur Arbeit", "Hat einen Dackel"];
const english = ["Is allergic to sesame", "Rows on Sundays", "Prefers short answers"];
const soon = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });
const tell = (server, project, texts) =>
  server.call("remember", { project, facts: texts.map((text) => ({ about: "Mira", text })) });
const progress = async (server, project) => (await server.call("status", { project })).embeddings;

describe.each(databases)("the default embedder on $name", ({ createDatabase }) => {
  multilingualTest("follows each project's language, and a borrowed phrase does not change it", async () => {
    const db = await createDatabase();
    await cairnJson(["project", "create", "work"], { db });
    const server = await connect({ db, env: localModelEnv });
    await tell(server, "work", ["Ich bin ein Berliner", ...english]);
    await tell(server, "personal", german);
    expect(await progress(server, "work")).toMatchObject({ model: ENGLISH });
    await soon(() => progress(server, "personal")).toMatchObject({ model: MULTILINGUAL, waiting: 0 });
    const { results } = await server.call("recall", { project: "personal", query: "Welches Haustier?" });
    expect(results[0].text).toBe("Hat einen Dackel");

    await tell(
      server,
      "personal",
      Array.from({ length: 15 }, (_, n) => `Has read volume ${n}`),
    );
    expect(await progress(server, "personal")).toMatchObject({ model: MULTILINGUAL });
    await server.close();
    const indexed = await cairnJson(["index", "--prune"], { db, env: localModelEnv });
    expect(indexed).toMatchObject({ model: `${ENGLISH} and ${MULTILINGUAL}`, pruned: 0 });
  });

  modelTest("announces the larger download, and answers while it is under way", async () => {
    const asked: string[] = [];
    const hub = createServer(({ url }) => asked.push(url)).listen(0, "127.0.0.1");
    await once(hub, "listening");
    onTestFinished(() => hub.close().closeAllConnections());
    const cache = scratchFolder();
    cpSync(embedderFolder, join(cache, basename(embedderFolder)), { recursive: true });
    const db = await createDatabase();
    await cairnJson(["project", "create", "work"], { db });
    const offline = { ...localModelEnv, CAIRN_MODEL_CACHE: cache };
    const env = { ...offline, HF_HUB_OFFLINE: "0", HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` };
    const server = await connect({ db, env });
    await tell(server, "personal", german);
    await soon(() => asked.join()).toContain(MULTILINGUAL_EMBEDDER);
    expect((await progress(server, "personal")).download).toContain("480 MB");
    const { results, notices } = await server.call("recall", { project: "personal", query: "Milch" });
    expect(results[0].text).toBe(german[0]);
    expect(notices.join()).toContain("480 MB");

    await tell(server, "work", english);
    await soon(() => progress(server, "work")).toMatchObject({ model: ENGLISH, waiting: 0 });
    expect((await cairnJson(["status"], { db, env: offline })).embeddings.model).toBe(ENGLISH);
  });
});
