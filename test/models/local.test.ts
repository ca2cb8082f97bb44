import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loopback } from "../support/embeddings-server.ts";
import { embedderFolder, localModelEnv, modelsWith, modelTest } from "../support/models.ts";
import { cairn } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";

const cosine = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const failure = (embedder) => embedder.embed(["tea"], "query").catch((error) => error);

function copyOfEmbedder() {
  const folder = scratchFolder();
  cpSync(embedderFolder, folder, { recursive: true, filter: (path) => !path.endsWith("checksums.json") });
  return folder;
}

/** Serves a folder as the Hugging Face hub does: weights come from another address, after a redirect with their hash. */
async function hubServing(folder) {
  const state = { requests: [], corrupt: false, gate: undefined };
  const pathOf = (url) => join(folder, url.replace(/.*\/resolve\/\w+\//, "").replace("onnx/model_quantized", "model"));
  const storage = await loopback(async (request, response) => {
    state.requests.push({ host: "storage", authorization: request.headers.authorization });
    await state.gate;
    const bytes = readFileSync(pathOf(request.url));
    response.end(state.corrupt ? bytes.fill(0, 5000, 6000) : bytes);
  });
  const hub = await loopback((request, response) => {
    state.requests.push({ host: "hub", authorization: request.headers.authorization });
    const path = pathOf(request.url);
    if (!existsSync(path)) return response.writeHead(404).end();
    // As a mirror's may, this looks like a checksum and is none.
    if (path.endsWith(".json")) return response.setHeader("etag", `"${"e".repeat(64)}"`).end(readFileSync(path));
    const hash = createHash("sha256").update(readFileSync(path)).digest("hex");
    response.writeHead(302, { location: storage + request.url, "x-linked-etag": `"${hash}"` }).end();
  });
  const cache = scratchFolder();
  return Object.assign(state, { cache, env: { HF_ENDPOINT: hub, CAIRN_MODEL_CACHE: cache } });
}

/** A BERT folder whose one-hot word vectors pass through unchanged, with only safetensors weights. */
function tinyBert(extraFiles = {}) {
  const vocab = ["[UNK]", "[CLS]", "[SEP]", "tea", "van", "ask"];
  const tensors = {
    "embeddings.word_embeddings.weight": [[6, 6], Array.from({ length: 36 }, (_, at) => Number(at % 7 === 0))],
    "embeddings.position_embeddings.weight": [[8, 6], Array(48).fill(0)],
    "embeddings.token_type_embeddings.weight": [[2, 6], Array(12).fill(0)],
    "embeddings.LayerNorm.weight": [[6], Array(6).fill(1)],
    "embeddings.LayerNorm.bias": [[6], Array(6).fill(0)],
  };
  const header = {};
  let end = 0;
  for (const [name, [shape, values]] of Object.entries(tensors)) {
    header[name] = { dtype: "F32", shape, data_offsets: [end, end + values.length * 4] };
    end += values.length * 4;
  }
  const index = Buffer.from(JSON.stringify(header));
  const data = Float32Array.from(Object.values(tensors).flatMap(([, values]) => values));
  const folder = scratchFolder();
  const parts = [Buffer.from(BigUint64Array.of(BigInt(index.length)).buffer), index, Buffer.from(data.buffer)];
  scratchFile("model.safetensors", Buffer.concat(parts), folder);
  const files = {
    "config.json": { model_type: "bert", hidden_size: 6, num_hidden_layers: 0, max_position_embeddings: 8 },
    "tokenizer.json": {
      added_tokens: [],
      normalizer: null,
      decoder: null,
      pre_tokenizer: { type: "BertPreTokenizer" },
      post_processor: { type: "BertProcessing", cls: ["[CLS]", 1], sep: ["[SEP]", 2] },
      model: { type: "WordPiece", unk_token: "[UNK]", vocab: Object.fromEntries(vocab.map((word, id) => [word, id])) },
    },
    ...extraFiles,
  };
  for (const [name, content] of Object.entries(files)) scratchFile(name, JSON.stringify(content), folder);
  return { folder, ...modelsWith({ CAIRN_EMBEDDINGS: `local:${folder}` }) };
}

describe("the default models", () => {
  modelTest("tell paraphrases from unrelated text, whatever else is in the batch", async () => {
    const { embedder } = modelsWith(localModelEnv);
    const texts = ["Mira is allergic to sesame", "Mira has a sesame allergy", "Deploys happen on Fridays"];
    const [a, b, c, ...odd] = await embedder.embed([...texts, "", "预算😀 word ".repeat(100_000)], "document");
    expect(cosine(a, b)).toBeGreaterThan(embedder.scale.paraphrase);
    expect(cosine(a, c)).toBeLessThan(embedder.scale.unrelated);
    for (const vector of [a, ...odd]) expect(cosine(vector, vector)).toBeCloseTo(1, 5);
    expect(await embedder.embed([texts[0]], "document")).toEqual([a]);
  });

  modelTest("give each text of a bulk its own vector and words, in the order given", async () => {
    const { embedder } = modelsWith(localModelEnv);
    const things = [
      "bees",
      "a rowing boat",
      "two old violins from Cremona",
      "chess",
      "the accounts of a bakery",
      "hens",
    ];
    const people = ["Mira", "Oskar", "The night porter", "Her aunt in Lisbon", "Nobody"];
    const texts = ["keeps", "sold", "dreams of", "never liked"].flatMap((verb) =>
      things.flatMap((thing) => people.map((person) => `${person} ${verb} ${thing}`)),
    );
    const together = await embedder.embed(texts, "document");
    for (const [place, text] of texts.entries()) {
      const [alone] = await embedder.embed([text], "document");
      const cosines = together.map((vector) => cosine(vector, alone));
      expect(cosines[place]).toBeGreaterThan(0.96);
      expect(cosines[place]).toBe(Math.max(...cosines));
      expect(together[place].byWord.words).toEqual(alone.byWord.words);
    }
  });

  modelTest("answer a query before waiting documents, and drop aborted work", async () => {
    const { embedder } = modelsWith(localModelEnv);
    const abort = new AbortController();
    const documents = embedder.embed(Array(5000).fill("word ".repeat(100)), "document", abort.signal);
    expect(await embedder.embed(["tea"], "query")).toHaveLength(1);
    abort.abort();
    await expect(documents).rejects.toMatchObject({ code: "model_not_ready" });
    expect(await embedder.embed(["tea"], "document")).toHaveLength(1);
  });

  modelTest("rerank the answer above a text on the same subject", async () => {
    const { reranker } = modelsWith({ ...localModelEnv, CAIRN_RERANKER: "local" });
    const texts = ["Berlin has 3.5 million inhabitants.", "Berlin is known for its museums.", "van ".repeat(900)];
    const [answer, related, unrelated] = await reranker.score("How many people live in Berlin?", texts);
    expect(answer).toBeGreaterThan(5);
    expect(related).toBeLessThan(0);
    expect(unrelated).toBeLessThan(related);
  });
});

describe("a model in a folder", () => {
  test("is converted from safetensors, and cut to its length", async () => {
    const [tea, van, long, cut] = await tinyBert().embedder.embed(
      ["tea", "van", "tea ".repeat(50), "tea ".repeat(6)],
      "query",
    );
    // Each is three of six centred one-hot vectors, and they share two.
    expect(cosine(tea, van)).toBeCloseTo(1 / 3, 4);
    expect(long).toEqual(cut);
  });

  test("is used with its own pooling and prefixes", async () => {
    const cls = tinyBert({ "1_Pooling/config.json": { pooling_mode_cls_token: true } }).embedder;
    const numbers = async (model, text, kind) => [...(await model.embed([text], kind))[0]];
    expect(await numbers(cls, "tea", "query")).toEqual(await numbers(cls, "van", "query"));
    const { embedder } = tinyBert({ "config_sentence_transformers.json": { prompts: { query: "ask " } } });
    expect(await numbers(embedder, "tea", "query")).toEqual(await numbers(embedder, "ask tea", "document"));
    expect(embedder.id).not.toBe(cls.id);
    expect(tinyBert().embedder.id).toBe(tinyBert().embedder.id);
  });

  test("says what is missing or cut short", async () => {
    const empty = modelsWith({ CAIRN_EMBEDDINGS: `local:${scratchFolder()}` });
    expect((await failure(empty.embedder)).message).toContain("no config.json");
    const { folder, embedder } = tinyBert();
    truncateSync(join(folder, "model.safetensors"), 600);
    expect((await failure(embedder)).message).toContain("cut short");
  });

  modelTest("is left alone when damaged, and works once repaired", async () => {
    const folder = copyOfEmbedder();
    const { embedder } = modelsWith({ CAIRN_EMBEDDINGS: `local:${folder}` });
    truncateSync(join(folder, "model.onnx"), 1e6);
    expect(await failure(embedder)).toMatchObject({ code: "model_unusable", retryable: true });
    expect(readFileSync(join(folder, "model.onnx"))).toHaveLength(1e6);
    cpSync(join(embedderFolder, "model.onnx"), join(folder, "model.onnx"));
    await expect.poll(() => failure(embedder), { timeout: 40_000 }).toHaveLength(1);
  });
});

describe("a model on a hub", () => {
  modelTest("is fetched by several users of one cache, and only the hub sees the token", async () => {
    const hub = await hubServing(embedderFolder);
    const open = () => modelsWith({ ...hub.env, HF_TOKEN: "hf_test" }).embedder;
    const [a, b] = await Promise.all([open(), open()].map((embedder) => embedder.embed(["tea"], "query")));
    expect(a).toEqual(b);
    expect(readdirSync(hub.cache)).toEqual(["Xenova--all-MiniLM-L6-v2"]);
    const seen = new Set(hub.requests.map(({ host, authorization }) => `${host} ${authorization}`));
    expect(seen).toEqual(new Set(["hub Bearer hf_test", "storage undefined"]));
  });

  modelTest("keeps downloading after an abort, and is replaced when its copy is damaged", async () => {
    const hub = await hubServing(embedderFolder);
    const abort = new AbortController();
    const first = modelsWith(hub.env).embedder.embed(["tea"], "query", abort.signal);
    await expect.poll(() => hub.requests.length).toBeGreaterThan(0);
    abort.abort();
    await expect(first).rejects.toMatchObject({ code: "model_not_ready" });
    const path = join(hub.cache, "Xenova--all-MiniLM-L6-v2/model.onnx");
    await expect.poll(() => existsSync(path), { timeout: 40_000 }).toBe(true);

    writeFileSync(path, readFileSync(path).fill(0, 5e6, 6e6));
    const { embedder } = modelsWith(hub.env);
    expect((await failure(embedder)).code).toBe("model_damaged");
    await expect.poll(() => failure(embedder), { timeout: 40_000 }).toHaveLength(1);
  });

  modelTest("is removed if its checksums are not JSON, but not if they cannot be read", async () => {
    const hub = await hubServing(embedderFolder);
    const folder = join(hub.cache, "Xenova--all-MiniLM-L6-v2");
    const checksums = join(folder, "checksums.json");
    cpSync(copyOfEmbedder(), folder, { recursive: true });
    mkdirSync(checksums);
    expect((await failure(modelsWith(hub.env).embedder)).message).toContain("EISDIR");
    expect(existsSync(join(folder, "model.onnx"))).toBe(true);

    rmdirSync(checksums);
    writeFileSync(checksums, '{"model.on');
    expect((await failure(modelsWith(hub.env).embedder)).code).toBe("model_damaged");
    expect(existsSync(folder)).toBe(false);
  });

  modelTest("is not kept when it arrives damaged, nor asked for again at once", async () => {
    const hub = Object.assign(await hubServing(embedderFolder), { corrupt: true });
    const { embedder } = modelsWith(hub.env);
    const error = await failure(embedder);
    expect(error.message).toContain("arrived damaged");
    expect(await failure(embedder)).toBe(error);
    expect(readdirSync(hub.cache)).toEqual([]);
  });

  modelTest("leaves nothing behind when Cairn closes during the download", async () => {
    const hub = Object.assign(await hubServing(embedderFolder), { gate: new Promise(() => {}) });
    const models = modelsWith(hub.env);
    const result = failure(models.embedder);
    await expect.poll(() => hub.requests.at(-1)?.host).toBe("storage");
    await models.close();
    expect((await result).code).toBe("model_not_ready");
    expect(readdirSync(hub.cache)).toEqual([]);
  });

  test("is not asked for when HF_HUB_OFFLINE is set, and a wrong name is reported", async () => {
    const hub = await hubServing(scratchFolder());
    expect((await failure(modelsWith({ ...hub.env, HF_HUB_OFFLINE: "1" }).embedder)).code).toBe("model_offline");
    expect(hub.requests).toEqual([]);
    expect((await failure(modelsWith(hub.env).embedder)).code).toBe("model_not_found");
  });
});

test.each(["ollama:nomic", "local:no-owner", "openai:"])("%s is refused, with the forms that work", async (name) => {
  const { code, stderr } = await cairn(["status"], { env: { CAIRN_EMBEDDINGS: name } });
  expect(code).toBe(2);
  expect(stderr).toContain("local:./FOLDER or openai:MODEL");
});
