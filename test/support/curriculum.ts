import { onTestFinished } from "vitest";
import { App } from "../../src/app.ts";
import { plainLog } from "../../src/base/log.ts";
import { operations } from "../../src/catalog.ts";
import { addLinks, addTopics, findTopic, record, tolerateCycles } from "../../src/features/learning/index.ts";
import { graphFor } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { pagesOf } from "./connect.ts";
import { scratchFolder } from "./scratch.ts";

/** A project in this process, with its operations and short ways to fill it with topics and progress. */
export async function openCurriculum(db: string) {
  const settings = loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {});
  const app = await App.open(settings, {}, plainLog("silent"));
  onTestFinished(() => app.close());
  const caller = { client: "test", connection: "test", role: "owner" } as const;
  const graph = graphFor(app.runtime, caller, "test");
  const reply = (name: string, input: object = {}) =>
    app.call(
      operations.find((op) => op.name === name),
      input,
      { caller },
    );
  const call = async (name: string, input?: object) => (await reply(name, input)).result;
  return {
    graph,
    reply,
    call,
    pages: pagesOf(call),
    /** Each link is `[prerequisite, topic]`, of topics in this call. */
    define: (topics: (string | object)[], links: string[][] = []) =>
      graph.write(async (tx) => {
        const items = topics.map((topic) => (typeof topic === "string" ? { name: topic } : topic));
        const added = await addTopics(tx, items, { renumber: true });
        const ids = new Map(added.map(({ name, entity }) => [name, entity.id]));
        const arrows = links.map(([from, to]) => ({ from: ids.get(from), to: ids.get(to), type: "prerequisite" }));
        tolerateCycles(tx);
        await addLinks(tx, arrows);
        return { ids };
      }),
    record: (name: string, outcome: object, { student = "", at = undefined } = {}) =>
      graph.write(async (tx) => {
        const topic = await findTopic(tx, name, student);
        return topic ? record(tx, topic, outcome, { at }) : {};
      }),
  };
}
