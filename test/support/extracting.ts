import { onTestFinished } from "vitest";
import { App, newConnection } from "../../src/app.ts";
import { plainLog } from "../../src/base/log.ts";
import { Graph } from "../../src/graph/graph.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { llmServer } from "./llm-server.ts";
import { ownerAndAgent } from "./owner.ts";
import { scratchFolder } from "./scratch.ts";

/** `Mira/person works_at Brightloom/company 2020..2024 ~0.7`, where all but the three words may be left out. */
function tripleOf(line: string) {
  const [, subject, subjectType, predicate, object, objectType, validFrom, validUntil, confidence = "0.9"] =
    /^(.+?)(?:\/(\w+))? ([a-z]+_\w+|[a-z]+s|left) (.+?)(?:\/(\w+))?(?: ([\d-]+)\.\.([\d-]+)?)?(?: ~(.+))?$/.exec(line);
  const dates = { validFrom, validUntil };
  return { subject, subjectType, predicate, object, objectType, ...dates, confidence: Number(confidence), quote: line };
}

/** An owner, an agent and a worker in this process, with a stand-in model that reads each line as a triple. */
export async function extracting(db: string, behaviour: object = {}, more: Record<string, string> = {}) {
  const model = await llmServer({ key: null, triples: (text) => text.split("\n").map(tripleOf), ...behaviour });
  const env = { ...model.env, ...more };
  const { owner, agent } = await ownerAndAgent(db, { env });
  const settings = loadSettings({ db, home: scratchFolder() }, { CAIRN_EMBEDDINGS: "none", ...env });
  const app = await App.open(settings, env, plainLog("silent"));
  onTestFinished(() => app.close());
  const author = { client: "test", connection: newConnection(), role: "agent" as const };
  const graph = new Graph({
    ...app.runtime,
    project: "personal",
    defaultProject: "personal",
    author,
    operation: "test",
  });

  /** Ingests the lines and runs all three stages. Gives the change and what each stage counted. */
  const learn = (source: string, lines: string[], date?: string) => ingest({ source, text: lines.join("\n"), date });

  async function ingest(input: object, beforeJobs?: () => Promise<unknown>) {
    const { change, job } = await agent.call("ingest", { ...input, extract: true });
    await beforeJobs?.();
    await app.runJobs({ stop: new AbortController().signal, once: true });
    const { state, error, result } = (await agent.call("status", { job })).job;
    if (error) throw new Error(`The job ${state}: ${error.message}`);
    return { change, ...result };
  }
  return { model, owner, agent, graph, learn, ingest };
}
