// A command, from spawn to exit, on a file and through a server on loopback that has the same store.
import { alone, amount, count } from "../report.mjs";
import { median } from "../timing.mjs";
import { withPromptHook } from "./server-hook.mjs";

const SIZE = 10_000;
const ROUNDS = 15;
const HOOK_NOTE =
  "The prompt hook goes by meaning in a smaller store. On the file, the same server answers it over its socket.";

/** `file` and `server` each run the thing once, and give `{ ms }`. */
async function compare(measure, { file, server }) {
  const samples = { file: [], server: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    const times = { file: await file(round), server: await server(round) };
    // The first round only fills the caches.
    if (round > 0) for (const way of ["file", "server"]) samples[way].push(times[way]);
  }
  const [value, most] = [median(samples.server), median(samples.file)];
  const target = `at most the ${amount(most, "ms")} on a file`;
  return alone(`${measure} through a server`, { value, unit: "ms", target, met: value <= most });
}

export async function server(workspace) {
  const db = workspace.path("served.db");
  const { graph, file } = workspace.dataset(SIZE);
  await workspace.runCairn("import", file, "--db", db);
  const { url, close } = await workspace.startHttp("--db", db);
  const nameOf = (round) => graph.entities[round].name;
  const command = (words) => ({
    file: (round) => workspace.runCairn(...words(round, "file"), "--db", db),
    server: (round) => workspace.runCairn(...words(round, "server"), "--server", url),
  });
  const commands = {
    open: (round) => ["open", nameOf(round)],
    recall: (round) => ["recall", nameOf(round)],
    remember: (round, way) => ["remember", nameOf(round), `Was reached by ${way}`],
  };
  try {
    const rows = [];
    for (const [name, words] of Object.entries(commands)) rows.push(await compare(`\`cairn ${name}\``, command(words)));
    const hook = await withPromptHook(workspace, (ways) => compare("the prompt hook", ways));
    if (hook) rows.push(hook);
    const note = `Through a server: the median of ${ROUNDS} runs, in turns with the file, with ${count(SIZE)} entities stored.`;
    return { rows, notes: [note, hook ? HOOK_NOTE : "The prompt hook was not measured: first run `npm run models`."] };
  } finally {
    await close();
  }
}
