// Several editor windows that share one model: their memory, and the prompt hook's time.
// BENCH_BASELINE names another build's cairn.js to compare with. Without it, the hook is compared with itself by words.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { connect } from "../client.mjs";
import { recallInputs } from "../inputs.mjs";
import { proportionalMegabytes } from "../memory.mjs";
import { alone, count, figure, growth } from "../report.mjs";
import { median } from "../timing.mjs";
import { inPackage } from "../vectors/internals.mjs";

const ENTITIES = 400;
const WINDOWS = 3;
const PROMPTS = 21;
const MOST_MEGABYTES = 306;
const MODELS = inPackage(".cache/models");

/** One build, with a store of its own in which everything has its vector. */
async function install(workspace, name, bin) {
  const home = workspace.path(name);
  const env = { PATH: process.env.PATH, HOME: home, CAIRN_HOME: home, CAIRN_MODEL_CACHE: MODELS, HF_HUB_OFFLINE: "1" };
  async function run(args, input) {
    const spawnedAt = performance.now();
    const child = spawn(process.execPath, [bin, ...args], { env });
    child.stdin.end(input);
    const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    if (code !== 0 || (input && stderr)) throw new Error(`cairn ${args.join(" ")} failed: ${stderr}`);
    return { ms: performance.now() - spawnedAt, stdout };
  }
  await run(["import", workspace.dataset(ENTITIES).file]);
  await run(["index"]);
  return {
    open: () => connect({ args: [bin], env }),
    hook: (prompt, chat) =>
      run(["hook", "prompt", "--client", "claude-code"], JSON.stringify({ prompt, session_id: chat })),
  };
}

async function memoryOf(build, queries) {
  const servers = [];
  try {
    for (let window = 0; window < WINDOWS; window++) servers.push(await build.open());
    for (const [index, server] of servers.entries()) {
      const { text: reply } = await server.call("recall", { query: queries[index] });
      if (reply.includes("words only")) throw new Error(`A window did not recall by meaning: ${reply}`);
    }
    return servers.reduce((sum, { pid }) => sum + proportionalMegabytes(pid), 0);
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
}

export async function windows(workspace) {
  if (!existsSync(MODELS)) return { rows: [], notes: ["Windows were not measured: first run `npm run models`."] };
  const { BENCH_BASELINE: baseline } = process.env;
  const own = await install(workspace, "windows", inPackage("dist/cairn.js"));
  const other = await install(workspace, "windows-baseline", baseline ?? inPackage("dist/cairn.js"));
  const questions = recallInputs(workspace.dataset(ENTITIES).graph, (PROMPTS + 1) * 5)
    .filter(({ kind }) => kind === "a question")
    .map(({ input }) => input.query);

  const megabytes = await memoryOf(own, questions);
  const before = baseline && (await memoryOf(other, questions));

  const server = await own.open();
  const [byMeaning, byWords] = [[], []];
  try {
    for (const [index, prompt] of questions.entries()) {
      byMeaning.push(await own.hook(prompt, `chat-${index}`));
      byWords.push(await other.hook(prompt, `chat-${index}`));
    }
  } finally {
    await server.close();
  }
  const answered = (runs) => runs.filter(({ stdout }) => stdout).length;
  const [to, from] = [byMeaning, byWords].map((runs) => median(runs.slice(1)));

  return {
    rows: [
      alone(`proportional set size of ${WINDOWS} windows that have each recalled`, {
        value: megabytes,
        unit: "MB",
        target: `at most ${MOST_MEGABYTES} MB`,
        met: megabytes <= MOST_MEGABYTES,
      }),
      growth("the prompt hook, from words alone to meaning with a server running", { from, to, unit: "ms", times: 1 }),
    ],
    notes: [
      `The hook is timed from spawn to exit, as the median of ${PROMPTS} prompts taken in turns, among ${count(ENTITIES)} ` +
        `entities. Before those, the first prompt to a server that had not been called took ${figure(byMeaning[0].ms)} ms. ` +
        `Of all ${questions.length}, ${answered(byMeaning)} got facts by meaning and ${answered(byWords)} by words.`,
      ...(baseline ? [`The hook by words is the baseline's, whose ${WINDOWS} windows took ${figure(before)} MB.`] : []),
    ],
  };
}
