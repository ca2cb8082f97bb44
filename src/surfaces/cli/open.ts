import { App } from "../../app.ts";
import { distinct } from "../../base/lists.ts";
import type { Log } from "../../base/log.ts";
import { features } from "../../catalog.ts";
import type { Op } from "../../ops/define.ts";
import type { Call, CallResult } from "../../ops/invoke.ts";
import { ME } from "../../ops/project-access.ts";
import { placeOf } from "../../settings/place.ts";
import type { Settings } from "../../settings/settings.ts";
import { connectTo } from "../remote/backend.ts";
import type { ServerClient } from "../remote/client.ts";
import { enteredHint, enterRepository } from "./repository.ts";
import { printable } from "./terminal.ts";

/** What one command calls, in the repository around it. */
interface Opened {
  backend: App | ServerClient;
  call(op: Op, input: object, call: Call): Promise<CallResult>;
}

/** Says before a command's first result that the repository chose its project, if that call goes by the default. */
function hintOnce(): (hint: string | undefined, op: Op, input: object) => void {
  let first = true;
  return (hint, op, input) => {
    if (first && hint && !op.storeWide && !("project" in input)) process.stderr.write(`cairn: ${printable(hint)}\n`);
    first = false;
  };
}

export async function onStore(settings: Settings, log: Log, runsJobs = false): Promise<Opened> {
  const app = await App.open(settings, settings.env(), log, features, { sharing: "borrower" });
  // The command is the worker, and needs no waking.
  if (runsJobs) app.runtime.wakeWorker = (): void => {};
  const tell = hintOnce();
  const hint = await enterRepository(app).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  let caughtUp: Promise<void> | undefined;
  async function call(op: Op, input: object, call: Call): Promise<CallResult> {
    tell(hint, op, input);
    // Only before a read: a write or an undo is meant for the store as its caller last saw it.
    const { defaultProject, fallbackProject } = app.runtime;
    const projects = "project" in input ? [String(input.project)] : distinct([defaultProject, fallbackProject]);
    caughtUp ??= op.access === "reader" && !op.storeWide ? app.catchUp({ projects }) : Promise.resolve();
    await caughtUp;
    return app.call(op, input, call);
  }
  return { backend: app, call };
}

export async function onServer(server: string, settings: Settings): Promise<Opened> {
  const client = await connectTo(server, settings, { place: placeOf(settings, settings.env(), { command: true }) });
  const tell = hintOnce();
  async function call(op: Op, input: object, call: Call): Promise<CallResult> {
    const outcome = await client.call(op, input, call);
    tell(outcome.entered && enteredHint(outcome.entered, ME), op, input);
    return outcome;
  }
  return { backend: client, call };
}
