import type { App } from "../../app.ts";
import type { RelayedHook } from "./relay.ts";

/** From now on, a server that runs models for others also answers the prompt hooks of its database. */
export function servePromptHooks({ runtime, settings }: App): void {
  runtime.models.errand = async (hook, signal) =>
    (await import("./relayed.ts")).answerRelayed(settings, hook as RelayedHook, signal);
}
