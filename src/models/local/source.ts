// A source is a Hugging Face id, or a folder's absolute path.
import { createHash } from "node:crypto";
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";

export const REQUIRED_FILES = ["config.json", "tokenizer.json"];
export const OPTIONAL_FILES = [
  "tokenizer_config.json",
  "modules.json",
  "1_Pooling/config.json",
  "sentence_bert_config.json",
  "config_sentence_transformers.json",
];
export const QUANTISED_FILES = ["onnx/model_quantized.onnx", "model_quantized.onnx"];
export const ONNX_FILES = [...QUANTISED_FILES, "onnx/model.onnx", "model.onnx"];
export const SAFETENSORS_FILE = "model.safetensors";

const SAMPLES = 8;
const SAMPLE_BYTES = 512;

export function isOffline(env: NodeJS.ProcessEnv): boolean {
  return /^(1|on|yes|true)$/i.test(env.HF_HUB_OFFLINE ?? "");
}

export function onnxIn(folder: string): string | undefined {
  return ONNX_FILES.find((file) => existsSync(join(folder, file)));
}

/** `name` tells the model's family. A folder's `id` follows its content, so it may be moved or copied. */
export function identify(source: string): { id: string; name: string } {
  if (!isAbsolute(source)) return { id: `local:${source}`, name: source };
  return { id: `local:${fingerprint(source)}`, name: `${basename(source)} ${declaredName(source)}` };
}

/** Where a source's files are, or will be once they are fetched and converted. */
export function folderOf(source: string, cache: string): string {
  if (!isAbsolute(source)) return join(cache, source.replace("/", "--"));
  return onnxIn(source) ? source : join(cache, fingerprint(source));
}

function declaredName(folder: string): string {
  try {
    return String(JSON.parse(readFileSync(join(folder, "config.json"), "utf8"))._name_or_path ?? "");
  } catch {
    return "";
  }
}

/** Samples each file, because start-up cannot wait for all the weights to be read. */
function fingerprint(folder: string): string {
  const hash = createHash("sha256");
  for (const file of [...REQUIRED_FILES, ...OPTIONAL_FILES, onnxIn(folder) ?? SAFETENSORS_FILE]) {
    let handle: number | undefined;
    try {
      handle = openSync(join(folder, file), "r");
      const { size } = fstatSync(handle);
      hash.update(`${file} ${size}`);
      const sample = Buffer.alloc(SAMPLE_BYTES);
      for (let index = 0; index < SAMPLES; index++) {
        const read = readSync(handle, sample, 0, SAMPLE_BYTES, Math.floor((size * index) / SAMPLES));
        hash.update(sample.subarray(0, read));
      }
    } catch {
      // Loading reports a file that is needed and cannot be read.
    } finally {
      if (handle !== undefined) closeSync(handle);
    }
  }
  return hash.digest("hex").slice(0, 16);
}
