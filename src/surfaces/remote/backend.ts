import { App, type Opening } from "../../app.ts";
import type { Log } from "../../base/log.ts";
import { features } from "../../catalog.ts";
import type { Op } from "../../ops/define.ts";
import type { Call, CallResult } from "../../ops/invoke.ts";
import { nameMachineBy } from "../../settings/machine.ts";
import { placeOf } from "../../settings/place.ts";
import type { Settings } from "../../settings/settings.ts";
import type { ServerClient, Standing } from "./client.ts";

/** What answers calls: an `App` with its database, or the `ServerClient` of another process that has one. */
export interface Backend {
  call(op: Op, args: unknown, call: Call): Promise<CallResult>;
  close(): Promise<void>;
}

/** Opens whichever the settings name. */
export async function openBackend(settings: Settings, log: Log, opening?: Opening): Promise<App | ServerClient> {
  if (settings.server === undefined) return App.open(settings, settings.env(), log, features, opening);
  return connectTo(settings.server, settings, { place: placeOf(settings) });
}

/** It sends nothing until the first call. */
export async function connectTo(server: string, settings: Settings, standing: Standing): Promise<ServerClient> {
  nameMachineBy(settings.home);
  const { ClientWithFiles } = await import("./files.ts");
  return new ClientWithFiles(server, settings.token(), standing);
}
