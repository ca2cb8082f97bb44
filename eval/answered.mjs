// Measures the extraction prompts with a model that answers by file. Each run starts from an empty store, replays the
// replies that FOLDER has, and stops at the first requests that have none. Once all have one, it prints the results.
//
//   node eval/answered.mjs recorded FOLDER    the five recorded texts in one project: tokens, facts ended, twelve questions
//   node eval/answered.mjs webnlg FOLDER      40 texts of WebNLG, which are all asked at once
//   node eval/answered.mjs released CHECKOUT  the tokens of a built checkout of the first release, with the recorded replies
//
// Build first. Tokens are counted by js-tiktoken: npm install --no-save js-tiktoken, or name its folder in NODE_PATH.
// Whoever answers should read the requests and nothing else, least of all recorded-questions.json.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { scoreExtraction } from "./extraction.mjs";
import { fileModel } from "./file-model.mjs";

/** What the `released` command prints. */
const RELEASED_TOKENS = 39_861;
const STAGES = { triples: "extraction", quotes: "extraction", concepts: "concepts", verdicts: "deduplication" };

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));
const [command, folder] = process.argv.slice(2);
if (!folder || !["recorded", "webnlg", "released"].includes(command)) {
  console.error("Give a command and a folder. See the top of eval/answered.mjs.");
  process.exit(2);
}
const home = mkdtempSync(join(tmpdir(), "cairn-eval-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

/** Instructions, message, schema and reply, with each reply as compact JSON. */
function reportTokens(calls, encoding) {
  const count = (text) => encoding.encode(text).length;
  let total = 0;
  console.log("\n| stage | calls | prompts | replies |\n|---|---|---|---|");
  for (const stage of new Set(Object.values(STAGES))) {
    const own = calls.filter(({ list }) => STAGES[list] === stage);
    const sum = (textOf) => own.reduce((tokens, call) => tokens + count(textOf(call)), 0);
    const prompts = sum(({ instructions, input, schema }) => instructions + input + schema);
    const replies = sum(({ reply }) => JSON.stringify(JSON.parse(reply)));
    total += prompts + replies;
    console.log(`| ${stage} | ${own.length} | ${prompts} | ${replies} |`);
  }
  console.log(`\n${total} tokens, ${((100 * total) / RELEASED_TOKENS).toFixed(1)}% of the released prompts'.`);
}

function lineOf({ about, relation, to, text, name, date, validFrom, validUntil, tags = [], kind }) {
  const said = kind === "entity" ? name : relation ? `${about} ${relation} ${to}` : about ? `${about}: ${text}` : text;
  const period = (validFrom || validUntil) && `${validFrom ?? ""}..${validUntil ?? ""}`;
  const notes = [date, period, ...tags].filter(Boolean).join(", ");
  return `${said}${notes && ` (${notes})`}`.replace(/\s+/g, " ");
}

/** A question is right if one of the first three results is, and none that is only outdated comes before it. */
async function reportAnswers(cairn) {
  let score = 0;
  for (const { question, right, outdated = "$^" } of readJson("eval", "recorded-questions.json")) {
    const { results } = await cairn.recall({ query: question, limit: 3 });
    const first = (pattern) =>
      results.findIndex((one) => new RegExp(pattern, "i").test(lineOf(one).replaceAll("_", " ")));
    const passed = first(right) >= 0 && (first(outdated) < 0 || first(outdated) >= first(right));
    score += Number(passed);
    console.log(`\n${passed ? "right" : "WRONG"}: ${question}`);
    for (const result of results) console.log(`  ${result.kind}: ${lineOf(result)}`);
  }
  console.log(`\n${score} of 12 questions are right, by their patterns. Read the results too.`);
}

async function factsOf(cairn) {
  const query = "MATCH (n) WHERE n.type <> 'concept' RETURN n.name";
  const names = (await cairn.cypher({ query })).rows.map(([name]) => name);
  const facts = new Map();
  for (const name of names)
    for (const entity of (await cairn.open({ names: [name] })).entities)
      for (const fact of entity.facts) facts.set(fact.id, lineOf({ about: entity.name, ...fact }));
  return facts;
}

async function runRecorded(checkout) {
  const encoding = createRequire(import.meta.url)("js-tiktoken").getEncoding("o200k_base");
  const data = "../shared/data/extraction/recorded";
  let [text, replies, asked] = ["", [], 0];
  const recordedReply = ({ list }) => {
    const at = replies.findIndex(({ stage }) => stage === STAGES[list]);
    return JSON.stringify(at < 0 ? { [list]: [] } : replies.splice(at, 1)[0].reply);
  };
  const model = await fileModel(command === "released" ? home : folder, {
    nameOf: ({ list }) => `${text}-${++asked}-${STAGES[list]}`,
    replyTo: command === "released" ? recordedReply : undefined,
  });
  const env = {
    CAIRN_MODEL_CACHE: join(root, ".cache/models"),
    ...process.env,
    ...model.env,
    CAIRN_HOME: home,
    CAIRN_DB: join(home, "cairn.db"),
    CAIRN_LLM_CONCURRENCY: "1",
    ...(command === "released" && { CAIRN_EMBEDDINGS: "none" }),
  };
  const { openCairn } = await import(pathToFileURL(join(checkout, "dist/library.js")));
  const cairn = await openCairn({ env });
  const report = [];
  for (const file of readdirSync(join(root, data)).sort()) {
    const recorded = readJson(data, file);
    [text, replies, asked] = [file.replace(".json", ""), recorded.replies, 0];
    const before = command === "recorded" ? await factsOf(cairn) : new Map();
    const { job } = await cairn.ingest(recorded.ingest);
    const worker = spawn(process.execPath, [join(checkout, "dist/cairn.js"), "worker", "--once"], {
      env,
      stdio: "ignore",
    });
    process.on("exit", () => worker.kill("SIGKILL"));
    await once(worker, "exit");
    const { state, error, result } = (await cairn.status({ job })).job;
    if (state !== "done") throw new Error(`The job for ${text} is ${state}. ${error?.message ?? ""}`);
    if (command === "released") continue;
    await cairn.index({});
    const after = await factsOf(cairn);
    report.push(`${text}: ${JSON.stringify(result)}`);
    for (const [id, line] of before) if (!after.has(id)) report.push(`  no longer current: ${line}`);
    for (const { claim, reason } of (await cairn.extractions({ job })).runs[0].dropped ?? [])
      report.push(`  dropped, ${reason}: ${claim}`);
  }
  console.log(report.join("\n"));
  reportTokens(model.calls, encoding);
  if (command === "recorded") await reportAnswers(cairn);
  await cairn.close();
}

if (command === "webnlg") {
  const nameOf = ({ input }) => `webnlg-${createHash("sha256").update(input).digest("hex").slice(0, 8)}`;
  const { env } = await fileModel(folder, { nameOf });
  await scoreExtraction(home, 40, { env: { ...env, CAIRN_LLM_CONCURRENCY: "40" }, withCarb: false });
} else await runRecorded(command === "released" ? resolve(folder) : root);
