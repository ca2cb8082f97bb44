// The steps that every system goes through alike.
import { peakMegabytes, proportionalMegabytes } from "../memory.mjs";
import { median, percentile, WARM_UP_CALLS } from "../timing.mjs";
import { startServer, sumOverFamily } from "./server.mjs";

/** Reranking is slow, so it gets one question in this many. */
export const RERANK_EVERY = 4;
const FIRST_QUESTION = "What did they do at the weekend?";

/** Fills the system, restarts it `starts` times, asks every question, then asks some with reranking. */
export async function measure(system, { chats, starts }, folder) {
  const database = await system.database?.();
  const peaks = [];

  async function withServer(env, use) {
    const all = { ...system.server.env, ...database?.env, ...env };
    const server = await startServer({ ...system.server, env: all }, folder);
    try {
      return await use(server);
    } finally {
      await server.close();
    }
  }

  // PostgreSQL's processes share their buffers, which the sum of their peaks would count many times.
  const notePeak = ({ pid }) =>
    peaks.push(sumOverFamily(pid, peakMegabytes) + (database ? sumOverFamily(database.pid, proportionalMegabytes) : 0));

  try {
    const filling = await withServer({}, async (server) => {
      const { ms } = await timed(() => system.store(server, chats));
      notePeak(server);
      return ms;
    });
    const firstAnswers = [];
    let plain;
    for (let start = 1; start <= starts; start++)
      await withServer({}, async (server) => {
        await system.ask(server, chats[0], FIRST_QUESTION);
        firstAnswers.push({ ms: performance.now() - server.spawnedAt });
        if (start === starts) plain = await askAll(system, server, chats, 1);
        notePeak(server);
      });
    const reranked =
      system.reranking && (await withServer(system.reranking, (server) => askAll(system, server, chats, RERANK_EVERY)));
    return {
      searchable: filling / 1000,
      median: median(plain),
      p95: percentile(plain, 95),
      reranking: reranked && median(reranked),
      start: median(firstAnswers) / 1000,
      memory: Math.max(...peaks),
      install: system.megabytes,
      found: percentFound(plain),
      foundReranked: reranked && percentFound(reranked),
    };
  } finally {
    await database?.remove();
  }
}

async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return { result, ms: performance.now() - startedAt };
}

/** The warm-up asks for turns, not questions, so that no timed answer can come from a cache. */
async function askAll(system, server, chats, every) {
  const samples = [];
  for (const chat of chats) {
    for (const { text } of chat.turns.slice(0, WARM_UP_CALLS)) await system.ask(server, chat, text);
    for (const { question, evidence } of chat.questions.filter((_, index) => index % every === 0)) {
      const { ms, result } = await timed(() => system.ask(server, chat, question));
      const wanted = [...new Set(evidence)];
      samples.push({ ms, share: wanted.filter((id) => result.includes(id)).length / wanted.length });
    }
  }
  return samples;
}

const percentFound = (samples) => (100 * samples.reduce((sum, { share }) => sum + share, 0)) / samples.length;
