import { settingsFor } from "../../app.ts";
import { invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Flags } from "../../settings/settings.ts";
import { answerHook } from "./answer.ts";
import { HOOK_CLIENT_NAMES, HOOKS } from "./clients.ts";
import { answerInTime } from "./deadline.ts";

function oneOf<T extends string>(known: readonly T[], what: string, given: unknown): T {
  const found = known.find((name) => name === given);
  if (found) return found;
  throw invalid(`There is no ${what} ${quoted(String(given))}.`, `There are: ${known.join(", ")}.`);
}

export function runHook(event: string, flags: Flags & { client?: string }): Promise<void> {
  return answerInTime(answerHook, async () => ({
    hook: oneOf(HOOKS, "hook", event),
    client: oneOf(HOOK_CLIENT_NAMES, "client", flags.client),
    settings: await settingsFor(flags, process.env),
  }));
}
