import type { App } from "../../app.ts";
import { quoted } from "../../base/text.ts";
import { placeOf } from "../../settings/place.ts";
import { PERSONAL } from "../../settings/settings.ts";

/** What to tell of a call's `entered`. */
export const enteredHint = (project: string, own = PERSONAL): string =>
  `This is the repository's project, ${quoted(project)}. For ${own === PERSONAL ? "the shared one" : "your own"}, add --project ${own}.`;

/** Has a command heed the repository around it. Returns what to tell, if that chose its project. */
export async function enterRepository(app: App): Promise<string | undefined> {
  const { entered } = await app.enter(placeOf(app.settings, app.runtime.env, { command: true }));
  return entered && enteredHint(entered);
}
