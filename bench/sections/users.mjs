// An app's users, a project each, on PostgreSQL with embeddings on: 1,000 of them beside 100,000.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasBinaries, temporaryPostgres } from "../../scripts/postgres-server.mjs";
import { cloneUsers, inSchema } from "../clone-users.mjs";
import { inventObservation } from "../graph.mjs";
import { send } from "../http.mjs";
import { residentMegabytes } from "../memory.mjs";
import { Random } from "../random.mjs";
import { alone, count, figure, growth } from "../report.mjs";
import { median } from "../timing.mjs";
import { inPackage } from "../workspace.mjs";

const SIZES = [1000, 100_000];
const MODELS = inPackage(".cache/models");
const FACTS = ["Is vegetarian", "Lives in Graz", "Runs on Sundays"];
const WARM_UP = 5;
const ROUNDS = 30;
const IDLE_SECONDS = 8;
const LOAD = { clients: 8, seconds: 10 };

const random = new Random("users");
let newcomers = 0;
const anyUser = ({ size }) => `users/${random.between(1, size)}`;
const remember = (url, project, texts = [`Likes ${inventObservation(random)}`]) =>
  send(`${url}/v1/remember`, { project, facts: texts.map((text) => ({ about: "User", text })) });

const QUESTIONS = ["food", "home", "sport", "weekends"];
const calls = {
  "a write": (url, store) => remember(url, anyUser(store)),
  "a new user's first write": (url) => remember(url, `users/new-${newcomers++}`),
  async "`recall`"(url, store) {
    const project = anyUser(store);
    const found = await send(`${url}/v1/recall`, { project, query: `Graz ${random.pick(QUESTIONS)}` });
    if (!JSON.stringify(found).includes("Lives in Graz")) throw new Error(`recall missed a fact in ${project}.`);
  },
};
const overviews = {
  "`status`": (url) => send(`${url}/v1/status`, {}),
  "the console's list of projects": (url) => send(`${url}/v1/project_list`, {}),
  "the console's search for a user": (url) => send(`${url}/v1/project_list`, { users: "7" }),
  "the console's inbox": (url) => send(`${url}/v1/inbox`, {}),
};

async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

/** What all of a process's threads have used. Only Linux tells. */
function cpuMs(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) * 10;
}

/** Waits until background work is done with every project, and checks that it left no text without a vector. */
function settled(postgres, { schema }) {
  return inSchema(postgres, schema, async (query) => {
    const deadline = Date.now() + 60_000;
    while ((await query("select from projects where settled not like '%pairs%vectors%' limit 1")).length > 0) {
      if (Date.now() > deadline) throw new Error("Background work did not finish in a minute.");
      await sleep(500);
    }
    const [{ lacking }] = await query(
      "select (select sum(documents) from document_totals) - (select count(*) from vectors) as lacking",
    );
    if (Number(lacking) !== 0) throw new Error(`${lacking} texts have no vector.`);
  });
}

/** Calls a second, of which half are `recall`, a quarter writes and a quarter first writes. */
async function throughput(servers, store) {
  const mix = [...Object.values(calls), calls["`recall`"]];
  const until = performance.now() + LOAD.seconds * 1000;
  let answered = 0;
  async function client(_, index) {
    for (; performance.now() < until; answered++) await random.pick(mix)(servers[index % servers.length].url, store);
  }
  const { ms } = await timed(() => Promise.all(Array.from({ length: LOAD.clients }, client)));
  return (answered * 1000) / ms;
}

/** For each call, its median in each store. The stores take turns, so that other work disturbs both alike. */
async function medians(stores, named) {
  const found = [];
  for (const [name, call] of Object.entries(named)) {
    const samples = stores.map(() => []);
    for (let round = 0; round < WARM_UP + ROUNDS; round++)
      for (const [index, store] of stores.entries())
        samples[index].push(await timed(() => call(store.server.url, store)));
    found.push([name, samples.map((some) => median(some.slice(WARM_UP)))]);
  }
  return found;
}

async function measure(postgres, start) {
  const stores = SIZES.map((size) => ({ size, schema: `users_${size}` }));
  for (const store of stores) {
    const first = await start(store);
    await remember(first.url, "users/1", FACTS);
    await settled(postgres, store);
    await first.close();
    const { ms } = await timed(() => cloneUsers(postgres, store.schema, store.size));
    console.error(`  made ${count(store.size)} users in ${figure(ms / 1000)} s`);
  }
  const large = stores[1];
  const [{ bytes }] = await inSchema(postgres, large.schema, async (query) => {
    await query("checkpoint");
    return query(`select sum(pg_total_relation_size(oid)) as bytes from pg_class
      where relnamespace = current_schema()::regnamespace and relkind = 'r'`);
  });

  for (const store of stores) {
    const { ms } = await timed(async () => {
      store.server = await start(store);
      await send(`${store.server.url}/v1/pulse`, {});
    });
    store.startMs = ms;
  }
  await sleep(2000);
  const before = stores.map(({ server }) => cpuMs(server.pid));
  await sleep(IDLE_SECONDS * 1000);
  const idle = stores.map(({ server }, index) => (cpuMs(server.pid) - before[index]) / IDLE_SECONDS);
  const memory = stores.map(({ server }) => residentMegabytes(server.pid));

  console.error("  timing calls");
  const [times, overviewTimes] = [await medians(stores, calls), await medians(stores, overviews)];
  for (const store of stores) await settled(postgres, store);
  await stores[0].server.close();

  console.error("  throughput");
  const rates = [];
  const servers = [large.server];
  for (const label of ["one server", "two servers"]) {
    const rate = await throughput(servers, large);
    const behind = await timed(() => settled(postgres, large));
    rates.push({ label, rate, seconds: behind.ms / 1000 });
    if (servers.length > 1) break;
    servers.push(await start(large));
    for (let round = 0; round < WARM_UP; round++)
      for (const call of Object.values(calls)) await call(servers[1].url, large);
  }

  const span = `from ${SIZES.map(count).join(" to ")} users`;
  const grown = (name, [from, to], unit, times = 2) => growth(`${name}, ${span}`, { from, to, unit, times });
  const at = `at ${count(large.size)} users`;
  return {
    rows: [
      ...times.map(([name, both]) => grown(name, both, "ms")),
      grown(
        "start to first answer",
        stores.map(({ startMs }) => startMs),
        "ms",
      ),
      grown("an idle server's CPU", idle, "ms/s"),
      grown("an idle server's memory", memory, "MB", 1.2),
      ...overviewTimes.map(([name, [, value]]) =>
        alone(`${name} ${at}`, { value, unit: "ms", target: "under 200 ms", met: value < 200 }),
      ),
    ],
    notes: [
      `Users: each has ${FACTS.length} embedded facts, copied from one user's rows, and takes ${figure(bytes / large.size / 1000)} kB. Times are medians of ${ROUNDS} REST calls to users chosen at random. PostgreSQL runs on the same machine, with its default settings.`,
      ...rates.map(
        ({ label, rate, seconds }) =>
          `With ${label} ${at}, ${LOAD.clients} clients got ${figure(rate)} calls a second (half \`recall\`, a quarter writes, a quarter first writes). Background work was done ${figure(seconds)} s later, and every text had a vector.`,
      ),
    ],
  };
}

export async function users(workspace) {
  if (!hasBinaries() || !existsSync(MODELS))
    return { rows: [], notes: ["Users were not measured: run `npm run postgres` and `npm run models` first."] };
  const postgres = await temporaryPostgres();
  const started = [];
  async function start({ schema }) {
    // A home of its own keeps it from borrowing another server's model.
    const home = workspace.path(`users-${started.length}`);
    const settings = ["--home", home, "--embeddings", "local", "--model-cache", MODELS];
    started.push(await workspace.startHttp("--db", `${postgres.url}?schema=${schema}`, ...settings));
    return started.at(-1);
  }
  try {
    return await measure(postgres.url, start);
  } finally {
    for (const server of started) await server.close();
    await postgres.remove();
  }
}
