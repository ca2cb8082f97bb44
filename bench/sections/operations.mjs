// Every operation, through each interface, on both databases, on a small store and on a large one.
//
//   BENCH_OPERATIONS=open,explore   only those named
//   BENCH_ENTITIES=2000             another size for the large store, a multiple of 200
import { hasBinaries, temporaryPostgres } from "../../scripts/postgres-server.mjs";
import { loadCases } from "../operations/cases.mjs";
import { interfaces, openLibrary } from "../operations/interfaces.mjs";
import { timeCase } from "../operations/measure.mjs";
import { describeStore, fillStore } from "../operations/store.mjs";
import { alone, count, figure } from "../report.mjs";
import { median } from "../timing.mjs";

const SIZES = { small: 200, large: Number(process.env.BENCH_ENTITIES ?? 20_000) };
const REPEATS = { library: 5, MCP: 3, REST: 3, CLI: 1 };
const SHOWN = 10;

export async function operations(workspace) {
  const catalog = await loadCases();
  const named = process.env.BENCH_OPERATIONS?.split(",");
  const cases = catalog.cases.filter(({ op }) => named?.includes(op.name) ?? true);
  const server = hasBinaries() ? await temporaryPostgres() : undefined;
  const databases = {
    SQLite: (size) => workspace.path(`operations-${size}.db`),
    ...(server && { PostgreSQL: (size) => `${server.url}?schema=operations_${size}` }),
  };
  const [rows, failures] = [[], []];
  try {
    for (const [database, address] of Object.entries(databases)) {
      const times = {};
      for (const [name, size] of Object.entries(SIZES)) {
        console.error(`  ${database}, ${count(size)} entities`);
        const failed = (what) => failures.push(`${database}, ${name} store: ${what}`);
        times[name] = await timeStore({ workspace, catalog, db: address(size) }, size, cases, failed);
      }
      rows.push(...summarise(database, times));
    }
  } finally {
    await server?.remove();
  }

  const missing = catalog.untimed.filter(({ reason }) => !reason);
  const none = (measure, { length }, unit) =>
    alone(measure, { value: length, unit, target: "none", met: length === 0 });
  return {
    rows: [
      ...rows,
      none("operations with no input", missing, "operations"),
      none("calls that failed", failures, "calls"),
    ],
    notes: [
      `${cases.length} calls were timed, with embeddings off: the median of up to ${REPEATS.library} in the library. ` +
        `The large store has ${describeStore(SIZES.large)}. The small one is ${SIZES.large / SIZES.small} times smaller.`,
      ...catalog.untimed.map(
        ({ name, reason = "has no input in bench/operations/cases.mjs" }) => `\`${name}\` was not timed: it ${reason}.`,
      ),
      ...failures,
      ...(server ? [] : ["PostgreSQL was not measured: run `npm run postgres` first."]),
    ],
  };
}

/** For each interface, a map from a case's label to its time. */
async function timeStore({ workspace, catalog, db }, size, cases, failed) {
  const library = await openLibrary(workspace, db, catalog);
  const times = {};
  try {
    const store = { workspace, catalog, db, library, filled: await fillStore(workspace, library, size) };
    for (const [name, start] of Object.entries(interfaces)) {
      const way = await start(store);
      times[name] = new Map();
      for (const one of cases.filter(({ op }) => way.serves(op))) {
        await timeCase(store, way, one, REPEATS[name]).then(
          (ms) => times[name].set(one.label, ms),
          (error) => failed(`${one.label} **failed** in ${name}: ${error.message.trim()}`),
        );
      }
      await way.close();
    }
  } finally {
    await library.close();
  }
  return times;
}

function summarise(database, { small, large }) {
  const row = (measure, value, ratio = "") => [`${database}: ${measure}`, value, "", ratio, "", ""];
  const calls = [...large.library].map(([label, ms]) => ({ label, ms, growth: ms / small.library.get(label) }));
  const top = (among, key) => among.toSorted((a, b) => b[key] - a[key]).slice(0, SHOWN);
  const slowest = top(calls, "ms");
  const growing = top(
    calls.filter((call) => !slowest.includes(call)),
    "growth",
  );
  const callRow =
    (kind) =>
    ({ label, ms, growth }) =>
      row(`${kind}, ${label}`, `${figure(ms / growth)} → ${figure(ms)} ms`, `${figure(growth)} ×`);

  const overheadRows = Object.keys(interfaces)
    .filter((name) => name !== "library")
    .flatMap((name) => {
      const added = (times) => [...times[name]].map(([label, ms]) => ({ label, ms: ms - times.library.get(label) }));
      const [worst] = top(added(large), "ms");
      if (!worst) return [];
      return [
        row(
          `${name} adds to the library's time, median`,
          `${figure(median(added(small)))} → ${figure(median(added(large)))} ms`,
        ),
        row(`${name} adds most to ${worst.label}`, `${figure(worst.ms)} ms`),
      ];
    });
  return [...slowest.map(callRow("slowest")), ...growing.map(callRow("grows most of the rest")), ...overheadRows];
}
