import { onTestFinished } from "vitest";
import { App } from "../../src/app.ts";
import { plainLog } from "../../src/base/log.ts";
import { features, operations } from "../../src/catalog.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { scratchFolder } from "./scratch.ts";

/** Cairn in this process with one more feature, called as the owner. It closes when the test ends. */
export async function withFeature(db: string, feature, log = plainLog("silent")) {
  const settings = loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {});
  const app = await App.open(settings, {}, log, [...features, feature]);
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= app.close());
  onTestFinished(close);
  const caller = { client: "test", connection: "test", role: "owner" };
  async function call(name: string, input: object = {}) {
    const op = [...operations, ...(feature.commands ?? [])].find((one) => one.name === name);
    return (await app.call(op, input, { caller })).result;
  }
  return { app, call, close };
}
