import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { getEnvironmentData, MessageChannel } from "node:worker_threads";
import { gunzipSync } from "node:zlib";
import type * as Onnx from "onnxruntime-web";
import { MAY_TUNE_V8 } from "../../base/process.ts";
import { WEIGHTS_PATH, withoutWeights } from "./convert/external-weights.ts";
import { FLOAT, INT64, OnnxGraph } from "./convert/onnx-graph.ts";
import { coresOfAModel } from "./cores.ts";
import { type ExitGuard, guarded } from "./exit-guard.ts";

export interface Session {
  runtime: "native" | "WebAssembly";
  Tensor: typeof Onnx.Tensor;
  inputNames: readonly string[];
  run(feeds: Onnx.InferenceSession.FeedsType): Promise<Onnx.InferenceSession.ReturnType>;
}

const QUIET = { logSeverityLevel: 4 } as const;
/** Adding and then normalising takes a fraction of the time of the one operator that they would be fused into. */
const UNFUSED = { extra: { optimization: { disable_specified_optimizers: "SkipLayerNormFusion" } } };

/**
 * Opens a model on the native runtime, if there is a guard for it and it loads and takes the model, or else on
 * WebAssembly. Both are beside this bundle. `model` is emptied.
 */
export async function openSession(model: Uint8Array, guard: ExitGuard | undefined): Promise<Session> {
  // A build has one system's binaries, and on Linux they need glibc.
  const session = (guard && (await native(model, guard).catch(() => undefined))) ?? (await webAssembly(model));
  free(model);
  return session;
}

async function native(model: Uint8Array, guard: ExitGuard): Promise<Session> {
  const onnx = await guarded(guard, () => import("onnxruntime-node"));
  onnx.env.logLevel = "fatal";
  const options = { ...QUIET, ...UNFUSED, intraOpNumThreads: coresOfAModel() };
  const session = await guarded(guard, () => onnx.InferenceSession.create(model, options));
  const run: Session["run"] = (feeds) => guarded(guard, () => session.run(feeds));
  return { runtime: "native", Tensor: onnx.Tensor, inputNames: session.inputNames, run };
}

let started: Promise<typeof Onnx> | undefined;

async function webAssembly(model: Uint8Array): Promise<Session> {
  const graph = withoutWeights(model);
  started ??= loadWebAssembly().catch((error: unknown) => {
    started = undefined;
    throw error;
  });
  const { InferenceSession, Tensor } = await started;
  const session = await InferenceSession.create(graph, {
    ...QUIET,
    externalData: [{ path: WEIGHTS_PATH, data: model }],
  });
  return { runtime: "WebAssembly", Tensor, inputNames: session.inputNames, run: (feeds) => session.run(feeds) };
}

async function loadWebAssembly(): Promise<typeof Onnx> {
  const onnx = await import("onnxruntime-web/wasm");
  const packed = readFileSync(new URL("onnx-runtime.wasm.gz", import.meta.url));
  // A gzip file ends with its content's size. One chunk of that size is a buffer that `free` can give back.
  const binary = gunzipSync(packed, { chunkSize: packed.readUInt32LE(packed.length - 4) });
  free(packed);
  onnx.env.logLevel = "fatal";
  onnx.env.wasm.numThreads = 1;
  onnx.env.wasm.wasmBinary = binary;
  await start(onnx);
  free(binary);
  return onnx;
}

/**
 * Left alone, V8 optimises the runtime's huge bookkeeping functions, which takes 200 MB and gains nothing. It decides
 * whether a function may ever be optimised at its first call. So a trivial model runs while none may be, which leaves
 * the arithmetic of real models, and a large budget spares whatever else is not truly hot. The flags hold for the whole
 * process, so they are set only in Cairn's own.
 */
async function start(onnx: typeof Onnx): Promise<void> {
  const graph = new OnnxGraph();
  const x = graph.input("x", INT64, [1]);
  // Cast is the largest of them all.
  graph.output("y", graph.op("Cast", [x], { to: FLOAT }), [1]);
  const tune = getEnvironmentData(MAY_TUNE_V8) ? setFlagsFromString : (): void => {};
  tune(`--wasm-tiering-budget=${2 ** 31 - 1}`);
  tune(`--wasm-tier-up-filter=${2 ** 31 - 1}`);
  try {
    const session = await onnx.InferenceSession.create(Buffer.concat(graph.toBytes()), QUIET);
    await session.run({ x: new onnx.Tensor("int64", [0n]) });
    await session.release();
  } finally {
    tune("--wasm-tier-up-filter=-1");
  }
}

/** Gives a buffer's memory back now. The runtime holds on to its binary, and an idle thread collects no garbage. */
function free({ buffer, byteLength }: Uint8Array): void {
  // A small buffer is part of a shared pool.
  if (byteLength === 0 || byteLength !== buffer.byteLength) return;
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(null, [buffer as ArrayBuffer]);
  port2.close();
}
