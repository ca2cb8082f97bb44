import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import type { InferenceSession, Tensor } from "onnxruntime-web";
import { groupBy } from "../../base/lists.ts";
import { traitsOf } from "../known.ts";
import type { Purpose, WordSigns } from "../models.ts";
import { normalised } from "../vectors.ts";
import type { ExitGuard } from "./exit-guard.ts";
import { CHECKSUMS_FILE, checksum } from "./install.ts";
import { openSession, type Session } from "./runtime.ts";
import { onnxIn } from "./source.ts";
import { wordSigns } from "./word-signs.ts";

/** Attention's time and memory grow with the square of the length. */
const MOST_TOKENS = 512;
/** Text beyond this many characters a token would be cut anyway, so it is not tokenised. */
const CHARACTERS_A_TOKEN = 16;
const SPECIAL_TOKEN = /^(\[[A-Z]+\]|<\/?\w+>)$/;

/** A file differs from what was installed. */
export class Damage extends Error {}

interface Tokenised {
  tokens: string[];
  ids: number[];
  types: number[];
}

interface Habits {
  pooling: "mean" | "cls";
  prefixes: Partial<Record<Purpose, string>>;
  maxTokens: number;
}

export interface Encoded {
  vector: Float32Array;
  byWord?: WordSigns;
}

/** A loaded model. */
export class Encoder {
  readonly #session: Session;
  readonly #tokenizer: Tokenizer;
  readonly #habits: Habits;

  private constructor(session: Session, tokenizer: Tokenizer, habits: Habits) {
    this.#session = session;
    this.#tokenizer = tokenizer;
    this.#habits = habits;
  }

  static async load(folder: string, name: string, guard: ExitGuard | undefined): Promise<Encoder> {
    const files = new ModelFiles(folder);
    const tokenizer = new Tokenizer(
      files.json("tokenizer.json") ?? missing("tokenizer.json"),
      files.json("tokenizer_config.json") ?? {},
    );
    const habits = readHabits(files, name);
    const session = await openSession(files.bytes(onnxIn(folder) ?? "model.onnx") ?? missing("model.onnx"), guard);
    return new Encoder(session, tokenizer, habits);
  }

  get runtime(): string {
    return this.#session.runtime;
  }

  /** Texts with the same number of tokens are read together. Padding others to fit would distort their vectors. */
  async embed(texts: readonly string[], purpose: Purpose): Promise<Encoded[]> {
    const prefix = this.#habits.prefixes[purpose] ?? "";
    const skipped = prefix ? this.#tokenizer.tokenize(prefix.trim()).length + 1 : 0;
    const inputs = texts.map((text, place) => ({ ...this.#tokenise(prefix + text), place }));
    const encoded: Encoded[] = [];
    for (const batch of groupBy(inputs, ({ ids }) => ids.length).values()) {
      const outputs = await this.#run(batch);
      for (const [row, { tokens, place }] of batch.entries()) {
        const own = tokens.map((token, at) => (at < skipped || SPECIAL_TOKEN.test(token) ? undefined : token));
        encoded[place] = this.#pool(outputs, row, own);
      }
    }
    return encoded;
  }

  #pool(outputs: InferenceSession.ReturnType, row: number, tokens: (string | undefined)[]): Encoded {
    const perToken = outputs.last_hidden_state ?? outputs.token_embeddings;
    const output = outputs.sentence_embedding ?? perToken;
    if (!output) throw new Error("it is not an embedding model");
    const states = rowOf(output, row);
    const width = output.dims.at(-1) ?? 0;
    const vector = states.slice(0, width);
    if (this.#habits.pooling === "mean") {
      for (let start = width; start < states.length; start += width) {
        for (let index = 0; index < width; index++) (vector[index] as number) += states[start + index] as number;
      }
    }
    const unit = normalised(vector);
    if (!unit) throw new Error("its output is not a vector");
    return {
      vector: unit,
      byWord: perToken?.dims.at(-1) === width ? wordSigns(tokens, rowOf(perToken, row), width) : undefined,
    };
  }

  async score(query: string, text: string): Promise<number> {
    const { logits } = await this.#run([this.#tokenise(query, text)]);
    if (!logits || logits.size > 2) throw new Error("it is not a reranking model");
    const [first = Number.NaN, second] = logits.data as Float32Array;
    const logit = second === undefined ? first : second - first;
    if (!Number.isFinite(logit)) throw new Error("its output is not a number");
    return logit;
  }

  #run(batch: Tokenised[]): Promise<InferenceSession.ReturnType> {
    const inputs: Record<string, number[]> = {
      input_ids: batch.flatMap(({ ids }) => ids),
      token_type_ids: batch.flatMap(({ types }) => types),
      attention_mask: batch.flatMap(({ ids }) => ids.map(() => 1)),
      position_ids: batch.flatMap(({ ids }) => ids.map((_, index) => index)),
    };
    const feeds = this.#session.inputNames.map((name): [string, Tensor] => {
      const values = inputs[name];
      if (!values) throw new Error(`it takes an unknown input, ${name}`);
      const shape = [batch.length, values.length / batch.length];
      return [name, new this.#session.Tensor("int64", BigInt64Array.from(values, BigInt), shape)];
    });
    return this.#session.run(Object.fromEntries(feeds));
  }

  /** The tokenizer cannot truncate, so texts are cut before their special tokens are added. */
  #tokenise(first: string, second?: string): Tokenised {
    const tokenizer = this.#tokenizer;
    const { maxTokens } = this.#habits;
    const split = (text: string): string[] => tokenizer.tokenize(text.slice(0, maxTokens * CHARACTERS_A_TOKEN));
    const frame = (a: string[], b: string[] | null): { tokens: string[]; token_type_ids?: number[] } =>
      tokenizer.post_processor?.post_process(a, b, true) ?? { tokens: [...a, ...(b ?? [])] };
    const b = second === undefined ? null : split(second);
    const room = maxTokens - frame([], b && []).tokens.length;
    const a = split(first).slice(0, Math.max(room - (b?.length ?? 0), Math.floor(room / 2)));
    const { tokens, token_type_ids } = frame(a, b?.slice(0, room - a.length) ?? null);
    const ids = tokens.map((token) => tokenizer.token_to_id(token) ?? tokenizer.model?.unk_token_id ?? 0);
    return { tokens, ids, types: token_type_ids ?? ids.map(() => 0) };
  }
}

function rowOf({ data, size, dims: [rows = 1] }: Tensor, row: number): Float32Array {
  return (data as Float32Array).subarray((row * size) / rows, ((row + 1) * size) / rows);
}

/** Reads a model's folder, checking each file that has a checksum. */
class ModelFiles {
  readonly #folder: string;
  readonly #checksums: Record<string, string> = {};

  constructor(folder: string) {
    this.#folder = folder;
    try {
      this.#checksums = this.json(CHECKSUMS_FILE) ?? {};
    } catch (error) {
      throw error instanceof SyntaxError ? new Damage(`${CHECKSUMS_FILE} is damaged`) : error;
    }
  }

  bytes(file: string): Buffer | undefined {
    const path = join(this.#folder, file);
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    const expected = this.#checksums[file];
    if (expected && expected !== (bytes && checksum(bytes))) throw new Damage(`${file} is damaged`);
    return bytes;
  }

  json<T>(file: string): T | undefined {
    const bytes = this.bytes(file);
    try {
      return bytes && JSON.parse(bytes.toString());
    } catch {
      throw new SyntaxError(`${file} is not valid JSON`);
    }
  }
}

function missing(file: string): never {
  throw new Damage(`${file} is missing`);
}

/** What the model's own sentence-transformers files say, or else what is known of its family. */
function readHabits(files: ModelFiles, name: string): Habits {
  const traits = traitsOf(name);
  const pooling = files.json<Record<string, unknown>>("1_Pooling/config.json");
  const modules = files.json<{ type: string }[]>("modules.json") ?? [];
  if (pooling && !pooling.pooling_mode_cls_token && !pooling.pooling_mode_mean_tokens) {
    throw new Error("it uses neither mean nor CLS pooling");
  }
  if (modules.some(({ type }) => type.endsWith(".Dense"))) throw new Error("it needs a dense layer after pooling");
  const { prompts = {} } = files.json<{ prompts?: Record<string, string> }>("config_sentence_transformers.json") ?? {};
  const limits = [
    MOST_TOKENS,
    files.json<{ max_seq_length?: number }>("sentence_bert_config.json")?.max_seq_length ?? traits.maxTokens,
    files.json<{ model_max_length?: number }>("tokenizer_config.json")?.model_max_length,
    files.json<{ max_position_embeddings?: number }>("config.json")?.max_position_embeddings,
  ];
  return {
    pooling: pooling ? (pooling.pooling_mode_cls_token ? "cls" : "mean") : (traits.pooling ?? "mean"),
    prefixes: {
      query: prompts.query || traits.prefixes?.query,
      document: prompts.document || prompts.passage || traits.prefixes?.document,
    },
    maxTokens: Math.min(...limits.map((limit) => limit || MOST_TOKENS)),
  };
}
