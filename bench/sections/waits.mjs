// How long reads wait while one long call is under way, on `cairn serve` and in the library.
// With BENCH_POSTGRES=1, on PostgreSQL. BENCH_MEGABYTES scales the data.
import { setTimeout as sleep } from "node:timers/promises";
import { temporaryPostgres } from "../../scripts/postgres-server.mjs";
import { Random } from "../random.mjs";
import { alone, count, figure } from "../report.mjs";
import { capitalise, vocabulary } from "../vocabulary.mjs";

const MEGABYTES = Number(process.env.BENCH_MEGABYTES ?? 20);
const ENTITIES = 1000 * MEGABYTES;
const FACTS = 1000;
const PAUSE_MS = 5;
const source = "handbook";

function longCalls(workspace, label) {
  const text = inventDocument();
  const { graph, file } = workspace.dataset(ENTITIES);
  const out = (name) => workspace.path(`${label}-${name}`);
  const facts = Array.from({ length: FACTS }, (_, n) => ({ about: `Depot ${n % 2}`, text: `Holds crate ${n}` }));
  const query = "MATCH (a)-[]-(b) RETURN a.name, count(b) AS n ORDER BY n DESC LIMIT 5";
  const twice = (what, name, input) => [
    [`a dry run of ${what}`, name, { ...input, dryRun: true }],
    [what, name, input],
  ];
  return [
    [`\`ingest\` of ${MEGABYTES} MB`, "ingest", { source, text }],
    ...twice("its `forget`", "forget", { source }),
    ...twice(`\`import\` of ${count(ENTITIES)} entities`, "import", { file }),
    [`\`remember\` of ${count(FACTS)} facts`, "remember", { facts }],
    ["a merge of their entities", "revise", { edits: [{ action: "merge", name: "Depot 0", into: "Depot 1" }] }],
    ["a Cypher query over all relations", "cypher", { query }],
    ["`tidy`", "tidy", {}],
    ["`reindex`", "reindex", {}],
    ["`export`", "export", { file: out("export.jsonl") }],
    ["`backup`", "backup", { file: out("backup.db") }],
    ...twice("`erase`", "erase", { names: [graph.entities[0].name] }),
  ];
}

export async function waits(workspace) {
  const server = process.env.BENCH_POSTGRES ? await temporaryPostgres() : undefined;
  const rows = [];
  try {
    for (const [surface, start] of Object.entries({ "the library": inLibrary, "`serve`": overHttp })) {
      const label = `waits_${rows.length}`;
      const db = server ? `${server.url}?schema=${label}` : workspace.path(`${label}.db`);
      rows.push(...(await measure(surface, await start(workspace, db), longCalls(workspace, label))));
    }
  } finally {
    await server?.remove();
  }
  const method = `\`open\`, \`recall\` and, on \`serve\`, \`/healthz\` are each called again ${figure(PAUSE_MS)} ms after their answer, and timed from when they were due.`;
  return { rows, notes: [method, "The calls that need the imported graph are measured in the library only."] };
}

async function measure(surface, { call, takes = () => true, probes = [], close }, calls) {
  const rows = [];
  try {
    await call("remember", { facts: [{ about: "Mira", text: "Leads the billing team" }] });
    const reads = [() => call("open", { names: ["Mira"] }), () => call("recall", { query: "billing" }), ...probes];
    for (const read of reads) await read();
    for (const [label, name, input] of calls.filter(([, name]) => takes(name))) {
      const { ms, longest } = await beside(() => call(name, input), reads);
      const target = `under a tenth of ${count(Math.round(ms))} ms`;
      const measured = `longest read during ${label}, in ${surface}`;
      rows.push(alone(measured, { value: longest, unit: "ms", target, met: longest < ms / 10 }));
    }
  } finally {
    await close();
  }
  return rows;
}

function inventDocument() {
  const random = new Random("a long document");
  const words = () => Array.from({ length: random.between(6, 20) }, () => random.pickRanked(vocabulary));
  const paragraphs = [];
  for (let size = 0; size < MEGABYTES * 1e6; size += paragraphs.at(-1).length + 2)
    paragraphs.push(Array.from({ length: random.between(2, 8) }, () => `${capitalise(words().join(" "))}.`).join(" "));
  return paragraphs.join("\n\n");
}

/** A read is timed from when it was due, since a blocked thread would also start it late. */
async function beside(long, reads) {
  let [isDone, longest] = [false, 0];
  const reading = reads.map(async (read) => {
    while (!isDone) {
      const due = performance.now() + PAUSE_MS;
      await sleep(PAUSE_MS);
      await read();
      longest = Math.max(longest, performance.now() - due);
    }
  });
  const started = performance.now();
  const timed = long()
    .then(() => performance.now() - started)
    .finally(() => {
      isDone = true;
    });
  const [ms] = await Promise.all([timed, ...reading]);
  return { ms, longest };
}

async function inLibrary(workspace, db) {
  const { openCairn } = await import("../../dist/library.js");
  const cairn = await openCairn({ db, role: "owner", home: workspace.path(""), env: { CAIRN_EMBEDDINGS: "none" } });
  return { call: (name, input) => cairn[name](input), close: () => cairn.close() };
}

async function overHttp(workspace, db) {
  const { url, close } = await workspace.startHttp("--db", db);
  async function request(path, options) {
    const response = await fetch(new URL(path, url), options);
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} failed: ${body}`);
  }
  const headers = { "content-type": "application/json" };
  return {
    call: (name, input) => request(`/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input) }),
    takes: (name) => ["ingest", "forget", "remember", "revise"].includes(name),
    probes: [() => request("/healthz")],
    close,
  };
}
