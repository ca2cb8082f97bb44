import { onTestFinished } from "vitest";
import { App } from "../../src/app.ts";
import { loadTriples } from "../../src/features/extraction/triples/triple.ts";
import { graphFor } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { rowsOf } from "./jobs.ts";
import { llmServer } from "./llm-server.ts";
import { actAs } from "./owner.ts";
import { scratchFolder } from "./scratch.ts";

/** A worker in this process that runs only when told to: each unfinished job once, and then those that it queued. */
export async function workerOn(db: string, env: Record<string, string>) {
  const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none", log: "silent" }, env), env);
  onTestFinished(() => app.close());
  return async function work() {
    const tried = new Set();
    for (;;) {
      const queued = await rowsOf(db, "select project_id, id from jobs where state = 'queued' order by created_at");
      const job = queued.find(({ id }) => !tried.has(id));
      if (!job) return;
      tried.add(job.id);
      await app.runJob({ project_id: Number(job.project_id), id: job.id }, { early: true });
    }
  };
}

/** A store whose language model is a stand-in, with an owner, an agent and a worker. */
export async function pipelineOn(db: string, behaviour: object = {}, settings: Record<string, string> = {}) {
  const llm = await llmServer(behaviour);
  const env = { ...llm.env, ...settings };
  const [owner, agent] = [await actAs("owner", db, { env }), await actAs("agent", db, { env })];
  const work = await workerOn(db, env);
  const jobOf = async (job: string) => (await agent.call("status", { job })).job;

  /** Ingests, runs the jobs, and adds how the extraction ended as `outcome`. */
  async function ingest(input: object, caller = agent) {
    const result = await caller.call("ingest", { source: "notes", ...input });
    await work();
    return { ...result, outcome: result.job && (await jobOf(result.job)) };
  }
  const facts = async (name: string) => (await agent.call("open", { names: [name] })).entities[0]?.facts ?? [];
  const said = async (name: string) => (await facts(name)).map((f) => f.text ?? `${f.about} ${f.relation} ${f.to}`);
  return { db, llm, env, owner, agent, work, jobOf, ingest, facts, said };
}

/** The stored relations, as the extraction profile is given them. */
export async function triplesOf(db: string) {
  const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {}), {});
  onTestFinished(() => app.close());
  return graphFor(app.runtime, { client: "test", connection: "test", role: "reader" }, "test").read(async (view) => {
    const ids = (await view.open("facts").execute()).map(({ id }) => id);
    return [...(await loadTriples(view, ids)).values()];
  });
}

/** What a model would find in sentences such as "Mira mentors Oskar." */
export function plainTriples(text: string) {
  return [...text.matchAll(/(\p{Lu}\w+) (mentors|prefers|lives in|works at) (\w+)\./gu)].map(
    ([quote, subject, verb, object]) => ({ subject, predicate: verb.replace(" ", "_"), object, quote }),
  );
}

/** A document of this many paragraphs, about ten to a chunk, with one such sentence in each. */
export function longText(paragraphs: number) {
  const filler = "the meeting then went on for a while. ".repeat(19);
  return Array.from({ length: paragraphs }, (_, n) => `${filler}Tutor${n} mentors Pupil${n}.`).join("\n\n");
}
