// How each system is installed, served, filled and asked. Each function installs its system, and gives:
//
//   server      what `startServer` takes
//   reranking   what `server.env` needs to rerank 30 results, if the system can
//   store       takes in the chats, and returns once all can be found by meaning
//   ask         the ids of the turns found, best first
//   megabytes   the size of the install, without models
//   database    if it needs one, starts that and gives its `pid`, its `env` and `remove`
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasBinaries, temporaryPostgres } from "../../scripts/postgres-server.mjs";
import { CAIRN, inPackage } from "../workspace.mjs";
import { environment, Missing, NO_TELEMETRY, prepared, spacyModel } from "./install.mjs";
import { pinFamily } from "./server.mjs";

export const LIMIT = 10;
const MODELS = inPackage(".cache/models");
const RERANKER = join(MODELS, "cross-encoder--ms-marco-MiniLM-L6-v2");
const ONNX_RUNTIME = "onnxruntime==1.32.0";

const line = ({ speaker, text }) => `${speaker}: ${text}`;

function needModels() {
  if (!existsSync(RERANKER)) throw new Missing("Cairn's models are not downloaded. Run `npm run models`.");
}

function cairn() {
  needModels();
  const packed = execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], { cwd: inPackage("") });
  return {
    megabytes: JSON.parse(packed)[0].unpackedSize / 1e6,
    server: {
      command: (port) => [process.execPath, CAIRN, "serve", "--port", port],
      env: { CAIRN_MODEL_CACHE: MODELS },
      health: "/healthz",
    },
    reranking: { CAIRN_RERANKER: "local" },
    async store({ post }, chats) {
      for (const { id: project, turns } of chats) {
        const messages = turns.map(({ id, speaker, text, date }) => ({ ref: id, speaker, text, date }));
        await post("/v1/project_create", { name: project });
        await post("/v1/ingest", { project, source: project, messages });
      }
      for (const { id: project } of chats)
        while ((await post("/v1/status", { project })).embeddings.waiting > 0) await sleep(200);
    },
    // While a model is late, Cairn answers without it and says so. Only a full answer counts.
    async ask({ post }, chat, query) {
      for (let tries = 1; ; tries++) {
        const { results, notices = [] } = await post("/v1/recall", { project: chat.id, query, limit: LIMIT });
        const shortfall = notices.find((notice) => !notice.startsWith("More results"));
        if (!shortfall) return results.map(({ ref }) => ref);
        if (tries === 20) throw new Error(`Cairn gave no full answer: ${shortfall}`);
      }
    },
  };
}

/** What both peers have in common: no network, a thread for their one core, and bytecode kept out of the install. */
function python(name, packages) {
  const venv = environment(name, [...packages, ONNX_RUNTIME]);
  const files = readdirSync(join(venv, "lib"), { recursive: true }).map((file) => statSync(join(venv, "lib", file)));
  const threads = ["OMP", "OPENBLAS", "ORT_INTRA_OP", "ORT_INTER_OP"].map((pool) => [`${pool}_NUM_THREADS`, "1"]);
  return {
    venv,
    embedder: prepared("embedder", venv, "fetch_embedder.py"),
    megabytes: files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6,
    env: {
      ...NO_TELEMETRY,
      ...Object.fromEntries(threads),
      TOKENIZERS_PARALLELISM: "false",
      HF_HUB_OFFLINE: "1",
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      PYTHONPYCACHEPREFIX: join(venv, "bytecode"),
    },
  };
}

function mem0() {
  const packages = ["mem0ai[nlp]==2.2.1", "fastembed==0.10.1", "qdrant-client==1.21.0", "spacy==3.8.21"];
  const { venv, megabytes, env } = python("mem0", packages);
  const models = { PYTHONPATH: spacyModel(), FASTEMBED_CACHE_PATH: prepared("fastembed", venv, "fill_fastembed.py") };
  return {
    megabytes,
    server: {
      command: (port) => [join(venv, "bin/python"), inPackage("bench/peers/serve_mem0.py"), port],
      env: { ...env, ...models },
      health: "/",
    },
    // Messages that are added together share their metadata, so each turn is a call.
    async store({ post }, chats) {
      for (const { id: user_id, turns } of chats)
        for (const turn of turns)
          await post("/add", { messages: line(turn), user_id, metadata: { turn: turn.id }, infer: false });
    },
    async ask({ post }, chat, query) {
      const { results } = await post("/search", { query, filters: { user_id: chat.id }, top_k: LIMIT });
      return results.map(({ metadata }) => metadata.turn);
    },
  };
}

function hindsight() {
  if (!hasBinaries()) throw new Missing("It needs PostgreSQL with pgvector. Run `npm run postgres -- install`.");
  needModels();
  const { venv, embedder, megabytes, env } = python("hindsight", ["hindsight-api-slim[local-onnx]==1.2.0"]);
  const reranker = prepared("reranker", environment("onnx", ["onnx==1.24.0"]), "adapt_reranker.py", RERANKER);
  const settings = (all) => Object.fromEntries(Object.entries(all).map(([name, to]) => [`HINDSIGHT_API_${name}`, to]));
  const memories = (chat) => `/v1/default/banks/${chat.id}/memories`;
  return {
    megabytes,
    async database() {
      const { url, data, remove } = await temporaryPostgres();
      const [pid] = readFileSync(join(data, "postmaster.pid"), "utf8").split("\n");
      pinFamily(pid);
      return { pid, remove, env: settings({ DATABASE_URL: url.replace(/^postgres:/, "postgresql:") }) };
    },
    server: {
      command: (port) => [join(venv, "bin/hindsight-api"), "--host", "127.0.0.1", "--port", port],
      env: {
        ...env,
        ...settings({
          LOG_LEVEL: "warning",
          LLM_PROVIDER: "none",
          EMBEDDINGS_PROVIDER: "onnx",
          EMBEDDINGS_ONNX_MODEL_PATH: join(embedder, "onnx/model.onnx"),
          EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH: embedder,
          EMBEDDINGS_ONNX_MAX_TOKENS: "256",
          EMBEDDINGS_ONNX_QUERY_PREFIX: "",
          EMBEDDINGS_ONNX_PASSAGE_PREFIX: "",
          RERANKER_PROVIDER: "rrf",
          // Without a language model, it finds more of the evidence with these two off.
          RECENCY_DECAY_FUNCTION: "none",
          ENABLE_GRAPH_RETRIEVAL: "false",
        }),
      },
      health: "/health",
    },
    // Cairn's conversion of the model takes one pair at a time.
    reranking: settings({
      RERANKER_PROVIDER: "onnx",
      RERANKER_ONNX_MODEL_PATH: join(reranker, "model.onnx"),
      RERANKER_ONNX_TOKENIZER_NAME_OR_PATH: reranker,
      RERANKER_ONNX_BATCH_SIZE: "1",
      RERANKER_MAX_CANDIDATES: "30",
    }),
    async store({ post }, chats) {
      for (const chat of chats)
        for (const session of new Set(chat.turns.map((turn) => turn.session))) {
          const turns = chat.turns.filter((turn) => turn.session === session);
          const items = turns.map((turn) => ({ document_id: turn.id, content: line(turn), timestamp: turn.date }));
          await post(memories(chat), { items });
        }
    },
    // It limits an answer by tokens, not by count. This many leave room for ten turns.
    async ask({ post }, chat, query) {
      const input = { query, max_tokens: 1500, query_timestamp: chat.turns.at(-1).date };
      const { results } = await post(`${memories(chat)}/recall`, input);
      return results.slice(0, LIMIT).map(({ document_id }) => document_id);
    },
  };
}

export const systems = { Cairn: cairn, mem0, Hindsight: hindsight };
