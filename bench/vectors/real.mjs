// The default model's vectors for sentences and questions from the shared sets. They are computed once, into .cache.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { inPackage } from "./internals.mjs";

const SENTENCES = 20_000;
const QUESTIONS = 200;
const DATA = inPackage("../shared/data");

export const haveTexts = () => existsSync(DATA);

/** Every `text` and `question` in the files, at any depth. */
function readTexts() {
  const found = { text: [], question: [] };
  const collect = (key, value) => {
    if (typeof value === "string" && Object.hasOwn(found, key)) found[key].push(value);
    return value;
  };
  for (const folder of ["locomo", "multihop"]) {
    for (const name of readdirSync(`${DATA}/${folder}`).sort()) {
      const content = readFileSync(`${DATA}/${folder}/${name}`, "utf8").trim();
      for (const record of name.endsWith(".jsonl") ? content.split("\n") : [content]) JSON.parse(record, collect);
    }
  }
  const split = found.text.flatMap((text) => text.split(/(?<=[.!?])\s+(?=[A-Z])/)).map((text) => text.trim());
  const sentences = [...new Set(split)].filter(({ length }) => length >= 20).sort((a, b) => a.length - b.length);
  const step = Math.floor(found.question.length / QUESTIONS);
  return {
    sentences: sentences.slice(0, SENTENCES),
    questions: found.question.filter((_, index) => index % step === 0).slice(0, QUESTIONS),
  };
}

/** An interrupted run carries on where it stopped. */
async function cachedVectors(embedder, texts, purpose) {
  const key = createHash("sha256").update(JSON.stringify([embedder.id, purpose, texts]));
  const file = inPackage(`.cache/vectors-${key.digest("hex").slice(0, 12)}.bin`);
  const [{ length, byteLength }] = await embedder.embed(["size"], purpose);
  appendFileSync(file, "");
  const done = Math.floor(readFileSync(file).length / byteLength);
  truncateSync(file, done * byteLength);
  if (done < texts.length) console.error(`  embedding ${texts.length - done} texts, once`);
  for (let start = done; start < texts.length; start += 100) {
    const vectors = await embedder.embed(texts.slice(start, start + 100), purpose);
    appendFileSync(file, Buffer.concat(vectors.map((v) => Buffer.from(v.buffer, v.byteOffset, v.byteLength))));
  }
  const numbers = new Float32Array(new Uint8Array(readFileSync(file)).buffer);
  return texts.map((text, index) => ({ text, vector: numbers.subarray(index * length, (index + 1) * length) }));
}

/** `{model, scale, sentences, questions}`, each text with its vector. */
export async function realVectors({ openModels, loadSettings, plainLog }, env) {
  const models = openModels(loadSettings({}, env), { ...process.env, ...env }, plainLog("info"));
  try {
    const { embedder } = models;
    const { sentences, questions } = readTexts();
    return {
      model: embedder.id,
      scale: embedder.scale,
      questions: await cachedVectors(embedder, questions, "query"),
      sentences: await cachedVectors(embedder, sentences, "document"),
    };
  } finally {
    await models.close();
  }
}
