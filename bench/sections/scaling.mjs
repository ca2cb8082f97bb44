import { Random } from "../random.mjs";
import { growth } from "../report.mjs";
import { cpuTime, median } from "../timing.mjs";
import { properNames, vocabulary } from "../vocabulary.mjs";

const [WARM_UP, TIMED] = [5, 21];
const FACTS_A_CALL = 5000;
const DAY = 86_400_000;

const sentence = (random, words = 8) => Array.from({ length: words }, () => random.pickRanked(vocabulary)).join(" ");
const home = (n) => ({
  about: "User",
  relation: "lives_in",
  to: properNames[n],
  toType: "city",
  validFrom: new Date(Date.UTC(2000, 0) + n * DAY).toISOString().slice(0, 10),
});

async function rememberMany(cairn, size, factAt) {
  const facts = Array.from({ length: size }, (_, n) => factAt(n));
  for (let at = 0; at < size; at += FACTS_A_CALL) await cairn.remember({ facts: facts.slice(at, at + FACTS_A_CALL) });
}

const aboutUser = (random) => ({ about: "User", text: sentence(random) });

/** Each fills a store to a size, and gives the call to time. */
export const cases = {
  facts: {
    measure: "`remember` about the user, 2,000 → 20,000 facts",
    size: 2000,
    async fill(cairn, size, random) {
      await rememberMany(cairn, size, () => aboutUser(random));
      return () => cairn.remember({ facts: [aboutUser(random)] });
    },
  },
  quote: {
    measure: "`remember` with a quote, from a source of 2 → 20 MB",
    size: 2_000_000,
    async fill(cairn, size, random) {
      const paragraphs = [];
      for (let length = 0; length < size - 1000; length += paragraphs.at(-1).length + 2)
        paragraphs.push(`${sentence(random, 80)}.`);
      await cairn.ingest({ source: "book", text: paragraphs.join("\n\n") });
      return async (n) => {
        const quote = random.pick(paragraphs).split(" ").slice(20, 32).join(" ");
        const { facts } = await cairn.remember({
          source: "book",
          facts: [{ about: properNames[n], text: quote, quote }],
        });
        if (facts[0].reason) throw new Error(facts[0].reason);
      };
    },
  },
  homes: {
    measure: "a new `lives_in`, after 200 → 2,000",
    size: 200,
    async fill(cairn, size) {
      await rememberMany(cairn, size, home);
      return (n) => cairn.remember({ facts: [home(size + n)] });
    },
  },
  briefing: {
    measure: "the briefing, 2,000 → 20,000 facts about the user",
    size: 2000,
    async fill(cairn, size, random) {
      await rememberMany(cairn, size, () => aboutUser(random));
      return () => cairn.recall({});
    },
  },
  tasks: {
    measure: "the briefing, 2,000 → 20,000 finished tasks",
    size: 2000,
    async fill(cairn, size, random) {
      const task = (n, tags) => ({ about: `Task ${n}`, type: "task", tags, text: sentence(random) });
      await rememberMany(cairn, size, (n) => task(n, ["done"]));
      await rememberMany(cairn, 5, (n) => task(size + n, []));
      await rememberMany(cairn, 200, (n) => ({ about: properNames[n], text: sentence(random) }));
      return () => cairn.recall({});
    },
  },
  undo: {
    measure: "`undo` with `cascade`, for each of 500 → 5,000 edits of one fact",
    size: 500,
    once: true,
    async fill(cairn, size) {
      const { change, facts } = await cairn.remember({ facts: [{ about: "Counter", text: "Stands at 0" }] });
      for (let n = 1; n <= size; n++)
        await cairn.revise({ edits: [{ action: "correct", id: facts[0].id, text: `Stands at ${n}` }] });
      return () => cairn.undo({ changes: [change], cascade: true });
    },
  },
};

/** The two sizes take turns, so that both meet the same compiled code and the same load. */
async function compare(workspace, name, { measure, size, once, fill }) {
  const { openCairn } = await import("../../dist/library.js");
  const stores = [];
  for (const scaled of [size, 10 * size]) {
    const db = workspace.path(`scaling-${name}-${scaled}.db`);
    const cairn = await openCairn({ db, home: workspace.path("."), embeddings: "none", env: {} });
    stores.push({ cairn, scaled, call: await fill(cairn, scaled, new Random(name)), times: [] });
  }
  for (let n = 0; n < (once ? 1 : WARM_UP + TIMED); n++)
    for (const { call, times } of stores) times.push(await cpuTime(() => call(n)));
  for (const { cairn } of stores) await cairn.close();
  const [from, to] = stores.map(({ times, scaled }) => (once ? times[0].ms / scaled : median(times.slice(WARM_UP))));
  return growth(measure, { from, to, unit: "ms", times: 2 });
}

/** `BENCH_CASES` names some of the cases, with commas between. */
export async function scaling(workspace) {
  const rows = [];
  for (const name of process.env.BENCH_CASES?.split(",") ?? Object.keys(cases))
    rows.push(await compare(workspace, name, cases[name]));
  return { rows, notes: [`Scaling is the CPU time of a library call, as the median of ${TIMED}; \`undo\` runs once.`] };
}
