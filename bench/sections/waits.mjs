// How long reads wait while one long call is under way, on `cairn serve` and in the library.
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../random.mjs";
import { alone, count, figure } from "../report.mjs";
import { capitalise, vocabulary } from "../vocabulary.mjs";

const MEGABYTES = 20;
const PAUSE_MS = 5;
const source = "handbook";

export async function waits(workspace) {
  const text = inventDocument();
  const calls = [
    [`\`ingest\` of ${MEGABYTES} MB`, "ingest", { source, text }],
    ["a dry run of its `forget`", "forget", { source, dryRun: true }],
    ["its `forget`", "forget", { source }],
  ];
  const rows = [];
  for (const [surface, start] of Object.entries({ "`serve`": overHttp, "the library": inLibrary })) {
    const { call, probes = [], close } = await start(workspace, workspace.path(`waits-${rows.length}.db`));
    try {
      await call("remember", { facts: [{ about: "Mira", text: "Leads the billing team" }] });
      const reads = [() => call("open", { names: ["Mira"] }), () => call("recall", { query: "billing" }), ...probes];
      for (const read of reads) await read();
      for (const [label, name, input] of calls) {
        const { ms, longest } = await beside(() => call(name, input), reads);
        const target = `under a tenth of ${count(Math.round(ms))} ms`;
        const measure = `longest read during ${label}, in ${surface}`;
        rows.push(alone(measure, { value: longest, unit: "ms", target, met: longest < ms / 10 }));
      }
    } finally {
      await close();
    }
  }
  const method = `\`open\`, \`recall\` and, on \`serve\`, \`/healthz\` are each called again ${figure(PAUSE_MS)} ms after their answer, and timed from when they were due.`;
  return { rows, notes: [method] };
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
  const cairn = await openCairn({ db, home: workspace.path(""), env: { CAIRN_EMBEDDINGS: "none" } });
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
    probes: [() => request("/healthz")],
    close,
  };
}
