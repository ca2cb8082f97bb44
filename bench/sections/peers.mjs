// Cairn beside mem0 and Hindsight, on two of LoCoMo's chats. docs/performance.md gives the method.
//
//   BENCH_SYSTEMS=cairn,mem0   only these
//   BENCH_TRIAL=1              a few turns and questions, to see that it runs
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { Missing } from "../peers/install.mjs";
import { measure, RERANK_EVERY } from "../peers/measure.mjs";
import { canPin } from "../peers/server.mjs";
import { LIMIT, systems } from "../peers/systems.mjs";
import { amount, count, verdict } from "../report.mjs";
import { inPackage } from "../workspace.mjs";

const CHATS = ["conv-42", "conv-43"].map((id) => inPackage(`../shared/data/locomo/${id}.json`));
const TRIAL_TURNS = 25;
const STARTS = 3;

/** Each row's figure, name and unit, and how many times better than the best peer's Cairn's must be. */
const MEASURES = [
  ["searchable", "until all is searchable by meaning", "s", 3],
  ["median", "recall, median", "ms", 2],
  ["p95", "recall, 95th percentile", "ms", 2],
  ["reranking", "recall with reranking of 30, median", "ms", 2],
  ["start", "start to first answer", "s", 1],
  ["memory", "peak memory", "MB", 1],
  ["install", "install size", "MB", 1],
  ["found", `recall@${LIMIT}`, "%", 1],
  ["foundReranked", `recall@${LIMIT} with reranking`, "%", 1],
];

export async function peers(workspace) {
  const skipped = (reason) => ({ rows: [], notes: [`The peers were not measured: ${reason}`] });
  const names = chosenSystems();
  if (!canPin()) return skipped("that needs Linux and its `taskset`.");
  const absent = CHATS.find((file) => !existsSync(file));
  if (absent) return skipped(`LoCoMo's chat ${absent} is missing.`);

  const whole = CHATS.map((file) => JSON.parse(readFileSync(file, "utf8")));
  const plan = process.env.BENCH_TRIAL ? { chats: whole.map(opening), starts: 1 } : { chats: whole, starts: STARTS };
  const notes = [method(plan)];
  const figures = new Map();
  for (const name of names) {
    console.error(`  ${name}`);
    const folder = workspace.path(name);
    mkdirSync(folder);
    try {
      figures.set(name, await measure(systems[name](), plan, folder));
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      notes.push(`${name} was **not measured**: ${error.message}`);
    }
  }
  const header = ["measure", ...figures.keys(), "ratio to the best peer", "target", "result"];
  return { rows: [], table: [header, ...MEASURES.map((each) => row(each, figures))], notes };
}

function chosenSystems() {
  const all = Object.keys(systems);
  return [...new Set(process.env.BENCH_SYSTEMS?.toLowerCase().match(/[^\s,]+/g) ?? all)].map((wanted) => {
    const name = all.find((each) => each.toLowerCase() === wanted.toLowerCase());
    if (!name) throw new Error(`BENCH_SYSTEMS: there is no "${wanted}". Choose from: ${all.join(", ")}.`);
    return name;
  });
}

/** A chat's first turns, with the questions that they answer. */
function opening(chat) {
  const turns = chat.turns.slice(0, TRIAL_TURNS);
  const isAnswered = ({ evidence }) => evidence.some((id) => turns.some((turn) => turn.id === id));
  return { ...chat, turns, questions: chat.questions.filter(isAnswered) };
}

function row([key, name, unit, times], figures) {
  const of = (system) => figures.get(system)?.[key] ?? Number.NaN;
  const others = [...figures.keys()].filter((system) => system !== "Cairn").map(of);
  const ratios = others.filter(Number.isFinite).map((peer) => (unit === "%" ? of("Cairn") / peer : peer / of("Cairn")));
  const ratio = ratios.length > 0 ? Math.min(...ratios) : Number.NaN;
  const cells = [...figures.keys()].map((system) => amount(of(system), unit));
  return [name, ...cells, amount(ratio, "×"), `${times} ×`, verdict(ratio, ratio >= times)];
}

function method({ chats, starts }) {
  const total = (key) => count(chats.flatMap((chat) => chat[key]).length);
  return (
    `Each system ran on one core, over HTTP, with ${total("turns")} turns and ${total("questions")} questions, or one in ` +
    `${RERANK_EVERY} of them with reranking. Start-up is the median of ${starts}. A ratio above 1 favours Cairn. No peer had ` +
    "a language model, which both are designed around, and Cairn's weights were fitted on one of the two chats. " +
    "docs/performance.md says how the peers were set up."
  );
}
