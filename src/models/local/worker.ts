// The entry point of the thread that installs and runs local models.
import { parentPort } from "node:worker_threads";
import { CairnError, messageOf } from "../../base/errors.ts";
import type { Purpose } from "../models.ts";
import { Damage, Encoder } from "./encoder.ts";
import { install } from "./install.ts";
import { loadRuntime, type OnnxRuntime } from "./runtime.ts";

let runtime: OnnxRuntime | undefined;
const encoders = new Map<string, Encoder>();

function encoderOf(folder: string): Encoder {
  const encoder = encoders.get(folder);
  if (!encoder) throw new Error("it is not loaded");
  return encoder;
}

const tasks = {
  install,
  async load({ folder, name, nativePath }: { folder: string; name: string; nativePath?: string }): Promise<string> {
    runtime ??= await loadRuntime(nativePath);
    if (!encoders.has(folder)) encoders.set(folder, await Encoder.load(runtime, folder, name));
    return runtime.name;
  },
  embed: ({
    folder,
    text,
    purpose,
  }: {
    folder: string;
    text: string;
    purpose: Purpose;
  }): ReturnType<Encoder["embed"]> => encoderOf(folder).embed(text, purpose),
  score: ({ folder, query, text }: { folder: string; query: string; text: string }): Promise<number> =>
    encoderOf(folder).score(query, text),
};

export type Tasks = typeof tasks;

export interface Failure {
  message: string;
  /** Present if the failure was a `CairnError`. */
  known?: { code: string; fix: string };
  damaged?: boolean;
}

export type Reply = { value: unknown } | { failure: Failure };

parentPort?.on("message", async ({ task, input }: { task: keyof Tasks; input: never }) => {
  let reply: Reply;
  try {
    reply = { value: await tasks[task](input) };
  } catch (error) {
    const known = error instanceof CairnError ? { code: error.code, fix: error.fix } : undefined;
    reply = { failure: { message: messageOf(error), known, damaged: error instanceof Damage } };
  }
  parentPort?.postMessage(reply);
});
