// The entry point of the thread that installs and runs local models.
import { parentPort, workerData } from "node:worker_threads";
import { CairnError, messageOf } from "../../base/errors.ts";
import type { Purpose } from "../models.ts";
import { Damage, Encoder } from "./encoder.ts";
import { install } from "./install.ts";

const encoders = new Map<string, Encoder>();

/** A model on disk. Every task names its own, since the thread that loaded it last may have gone with its process. */
export interface ModelOnDisk {
  id: string;
  name: string;
  folder: string;
}

async function encoderOf({ id, name, folder }: ModelOnDisk): Promise<Encoder> {
  // A folder's files may have been replaced, which changes the id.
  const key = `${id} ${folder}`;
  const encoder = encoders.get(key) ?? (await Encoder.load(folder, name, workerData.guard));
  encoders.set(key, encoder);
  return encoder;
}

const tasks = {
  install,
  load: async ({ model }: { model: ModelOnDisk }): Promise<string> => (await encoderOf(model)).runtime,
  embed: async (input: { model: ModelOnDisk; texts: string[]; purpose: Purpose }): ReturnType<Encoder["embed"]> =>
    (await encoderOf(input.model)).embed(input.texts, input.purpose),
  score: async (input: { model: ModelOnDisk; query: string; text: string }): Promise<number> =>
    (await encoderOf(input.model)).score(input.query, input.text),
};

export type Tasks = typeof tasks;
export type ModelTask = Exclude<keyof Tasks, "install">;

export interface Failure {
  message: string;
  /** Present if the failure was a `CairnError`. */
  known?: { code: string; fix: string };
  damaged?: boolean;
  /** The thread has ended. */
  fatal?: boolean;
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
