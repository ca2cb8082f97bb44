import { App } from "../../app.ts";
import { plainLog } from "../../base/log.ts";
import type { Settings } from "../../settings/settings.ts";
import { type Backend, openBackend } from "../remote/backend.ts";

/** Loading a model would take several times as long as all the rest, so a hook asks a running Cairn or does without. */
export async function withBackend<T>(
  settings: Settings,
  work: (backend: Backend) => Promise<T>,
  indexesMs = 0,
): Promise<T> {
  // Each call gives its chat's place, so the process's own is not looked for.
  const placeless = settings.project === "auto" ? { ...settings, project: undefined } : settings;
  const backend = await openBackend(placeless, plainLog(settings.log), { sharing: "guest" });
  try {
    if (backend instanceof App) backend.waitForIndexes(indexesMs);
    return await work(backend);
  } finally {
    await backend.close();
  }
}
