// Many REST clients on one `cairn serve`, each sending its next call as soon as the last is answered.
import { inventGraph, inventObservation } from "./graph.mjs";
import { send } from "./http.mjs";
import { residentMegabytes } from "./memory.mjs";
import { Random } from "./random.mjs";
import { alone, count, figure } from "./report.mjs";
import { median, percentile } from "./timing.mjs";

const CLIENTS = 50;
const PROJECTS = 100;
const ENTITIES = 100;
const ROUNDS = 6;
const ROUND_SECONDS = 10;

const post = (url, operation, input) => send(`${url}/v1/${operation}`, input);

const inputs = {
  remember: (random, { name }) => ({ facts: [{ about: name, text: inventObservation(random) }] }),
  open: (_, { name }) => ({ names: [name] }),
  recall: (_, { name }) => ({ query: name }),
};

async function round(url, random, projects, entities) {
  const startedAt = performance.now();
  const calls = [];
  const errors = [];
  async function client() {
    while (performance.now() - startedAt < ROUND_SECONDS * 1000) {
      const operation = random.pick(Object.keys(inputs));
      const input = { project: random.pick(projects), ...inputs[operation](random, random.pick(entities)) };
      const sentAt = performance.now();
      await post(url, operation, input).then(
        () => calls.push({ ms: performance.now() - sentAt }),
        (error) => errors.push(error.message),
      );
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return { calls, errors, seconds: (performance.now() - startedAt) / 1000 };
}

export async function measureLoad(workspace, db) {
  console.error(`  ${CLIENTS} clients over ${PROJECTS} projects`);
  const { entities } = inventGraph(ENTITIES);
  const facts = entities.map(({ name, observations }) => ({ about: name, text: observations[0] }));
  const projects = Array.from({ length: PROJECTS }, (_, index) => `team-${index}`);
  const random = new Random("load");
  const rounds = [];

  const server = await workspace.startHttp("--db", db, "--rate-limit", "0");
  try {
    for (const project of projects) {
      await post(server.url, "project_create", { name: project });
      await post(server.url, "remember", { project, facts });
    }
    while (rounds.length < ROUNDS) {
      rounds.push({ ...(await round(server.url, random, projects, entities)), memory: residentMegabytes(server.pid) });
    }
  } finally {
    await server.close();
  }

  const calls = rounds.flatMap((one) => one.calls);
  const errors = rounds.flatMap((one) => one.errors);
  const seconds = rounds.reduce((sum, one) => sum + one.seconds, 0);
  const growth = rounds.at(-1).memory / rounds[ROUNDS / 2 - 1].memory;
  const label = `PostgreSQL, ${CLIENTS} clients`;
  const reported = (measure, value, unit) => [`${label}: ${measure}`, `${figure(value)} ${unit}`, "", "", "", ""];
  return {
    rows: [
      reported("throughput", calls.length / seconds, "calls/s"),
      reported("median", median(calls), "ms"),
      reported("99th percentile", percentile(calls, 99), "ms"),
      alone(`${label}: errors`, { value: errors.length, unit: "calls", target: "none", met: errors.length === 0 }),
      alone(`${label}: memory at the end, against halfway`, {
        value: growth,
        unit: "×",
        target: "at most 1.1 ×",
        met: growth <= 1.1,
      }),
    ],
    notes: [
      `The ${CLIENTS} clients made ${count(calls.length)} REST calls without pausing, equal shares of \`remember\`, ` +
        `\`open\` and \`recall\`, over ${PROJECTS} projects of ${ENTITIES} entities, on one \`cairn serve\`. Its memory ` +
        `every ${ROUND_SECONDS} s: ${rounds.map(({ memory }) => figure(memory)).join(", ")} MB.`,
      ...errors.slice(0, 1).map((message) => `The first error: ${message}`),
    ],
  };
}
