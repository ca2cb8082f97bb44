// Extraction against the size of the text, and recall while jobs run.
import { ok } from "node:assert";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { inventObservation } from "../graph.mjs";
import { Random } from "../random.mjs";
import { count, figure, growth } from "../report.mjs";
import { median, percentile } from "../timing.mjs";
import { givenNames, properNames } from "../vocabulary.mjs";

const ENTITIES = 10_000;
const RECALLS = 300;
const STATEMENT = /(\p{Lu}\w+ \p{Lu}\w+) (works at|founded|leads) (\p{Lu}\w+ Labs)\./gu;

export async function extraction(workspace) {
  const model = await standIn();
  try {
    const parts = [
      await textSizes(workspace, model),

      await recallMeanwhile(workspace, model),
    ];
    return { rows: parts.flatMap(({ rows }) => rows), notes: parts.flatMap(({ notes }) => notes) };
  } finally {
    model.close();
  }
}

/** Paragraphs that each make one plain statement, about one of `people` if any are given. */
function inventText(seed, bytes, people) {
  const random = new Random(seed);
  let text = "";
  while (text.length < bytes) {
    const person = people ? random.pick(people) : `${random.pick(givenNames)} ${random.pick(properNames)}`;
    const statement = `${person} ${random.pick(["works at", "founded", "leads"])} ${random.pick(properNames)} Labs.`;
    text += `${[statement, ...Array.from({ length: 5 }, () => `${inventObservation(random)}.`)].join(" ")}\n\n`;
  }
  return text;
}

/** A chat completions server that answers at once: with the plain statements, and with no concepts or verdicts. */
async function standIn() {
  const server = createServer(async (request, response) => {
    const { model, messages, response_format } = await json(request);
    const [list] = Object.keys(response_format.json_schema.schema.properties);
    const found = list === "quotes" ? [...JSON.stringify(messages.at(-1).content).matchAll(STATEMENT)] : [];
    const items = found.map(([quote, subject, verb, object]) => ({
      quote,
      confidence: 1,
      facts: [["ENTITY_ENTITY", `${subject}|person`, verb.replace(" ", "_"), `${object}|organisation`]],
    }));
    const message = { role: "assistant", content: JSON.stringify({ [list]: items }) };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ id: "1", created: 0, model, choices: [{ index: 0, message, finish_reason: "stop" }], usage }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = { CAIRN_LLM: "openai:stand-in", OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
  return { env, close: () => server.close() };
}

const jobOf = async (server, job) => (await server.call("status", { job })).answer.job;

/** From the call to the end of the third stage. */
async function extract(server, source, text) {
  const started = performance.now();
  const { job } = (await server.call("ingest", { source, text, extract: true })).answer;
  for (;;) {
    const { finishedAt, state, result, error } = await jobOf(server, job);
    if (finishedAt) {
      ok(state === "done" && result.extraction.added > 0, `Extraction gave no facts: ${JSON.stringify(error)}`);
      return { job, seconds: (performance.now() - started) / 1000, calls: result.spending.calls, ...result.extraction };
    }
    await sleep(25);
  }
}

const extractors = (model) => Object.entries({ "built-in": {}, "stand-in model": model.env });

async function textSizes(workspace, model) {
  const [rows, notes] = [[], []];
  for (const [name, env] of extractors(model)) {
    const runs = [];
    for (const bytes of [100_000, 1_000_000]) {
      console.error(`  ${count(bytes)} bytes, ${name}`);
      const server = await workspace.startNative({ db: workspace.path(`extract-${name}-${bytes}.db`) }, env);
      await extract(server, "warm-up", inventText("warm-up", 10_000));
      runs.push(await extract(server, "text", inventText("text", bytes)));
      await server.close();
    }
    const [small, large] = runs;
    const measure = (what) => `extraction (${name}), ${what} from 100 KB to 1 MB`;
    rows.push(growth(measure("time"), { from: small.seconds, to: large.seconds, unit: "s", times: 12 }));
    if (large.calls > 0)
      rows.push(growth(measure("model calls"), { from: small.calls, to: large.calls, unit: "calls", times: 12 }));
    notes.push(`Extraction (${name}) drew ${count(large.added)} facts from 1 MB.`);
  }
  return { rows, notes };
}

/** A copy, since other sections share the store. */
async function storeOf(workspace, size, name) {
  const db = workspace.path(`${name}-${size}.db`);
  copyFileSync((await workspace.stores(size)).db, db);
  const people = workspace.dataset(size).graph.entities.filter(({ entityType }) => entityType === "person");
  return { db, people: people.map((person) => person.name) };
}

async function recallMeanwhile(workspace, model) {
  const [rows, notes] = [[], []];
  for (const [name, env] of extractors(model)) {
    console.error(`  recall while jobs run, ${name}`);
    const { db, people } = await storeOf(workspace, ENTITIES, `recall-${name}`);
    const server = await workspace.startNative({ db }, env);
    const random = new Random("queries");
    const text = inventText("meanwhile", 2_000_000, people);
    await extract(server, "warm-up", inventText("warm-up", 10_000));
    await server.call("ingest", { source: "text", text, extract: false });

    /** With a pause before each, as a client that asked without one would leave a job no time to run. */
    async function recalls() {
      const calls = [];
      while (calls.length < RECALLS) {
        await sleep(random.between(5, 25));
        calls.push(await server.call("recall", { query: `who knows ${random.pick(people)}` }));
      }
      return calls;
    }
    const idle = await recalls();
    const { job } = (await server.call("ingest", { source: "text", text, extract: true })).answer;
    const busy = await recalls();
    ok((await jobOf(server, job)).state === "running", "The job was not running for all the recalls.");
    await server.close();
    const measure = `recall among ${count(ENTITIES)} entities, idle and while the same process extracts (${name})`;
    rows.push(growth(measure, { from: median(idle), to: median(busy), unit: "ms", times: 2 }));
    const tail = [idle, busy].map((calls) => figure(percentile(calls, 95))).join(" to ");
    notes.push(`While extracting (${name}), recall's 95th percentile goes from ${tail} ms.`);
  }
  return { rows, notes };
}
