import { homedir } from "node:os";
import { resolve } from "node:path";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { PROMPT_HOOK_SECONDS } from "../../base/process.ts";
import { until } from "../../models/waiting.ts";
import { kebab, loadSettings, SETTING_GROUPS, type Settings } from "../../settings/settings.ts";
import { answerHook } from "./answer.ts";
import { HOOK_CLIENT_NAMES } from "./clients.ts";
import { printed, say } from "./deadline.ts";
import { readPayload } from "./payload.ts";
import type { Printed, RelayedHook } from "./relay.ts";

const KEYS = ["client", "home", ...Object.keys(SETTING_GROUPS.general), ...Object.keys(SETTING_GROUPS.tuning)];
const options = Object.fromEntries(KEYS.map((key) => [kebab(key), { type: "string", multiple: true } as const]));

/**
 * Answers another process's prompt hook, by that process's settings. Gives nothing, or throws, unless the answer is sure to
 * be the one that it would have given itself.
 */
export async function answerRelayed(
  own: Settings,
  hook: RelayedHook,
  signal: AbortSignal,
): Promise<Printed | undefined> {
  const { env, cwd, home } = hook;
  const { values } = parseArgs({ args: hook.args, options });
  if (Object.values(values).some((given) => given?.length !== 1)) return undefined;
  const flags = Object.fromEntries(KEYS.map((key) => [key, values[kebab(key)]?.[0]]));
  const client = HOOK_CLIENT_NAMES.find((name) => name === flags.client);
  // These two are read from the process wherever they are needed.
  if (!client || hook.userHome !== homedir() || env.TZ !== process.env.TZ) return undefined;
  const settings = loadSettings({ ...flags, home }, env, {}, cwd);
  if (settings.profile || settings.server || settings.db !== own.db) return undefined;
  const { folder = ".", ...payload } = await readPayload(Readable.from([Buffer.from(hook.input)]));
  let stderr = "";
  const late = AbortSignal.timeout(Math.ceil((settings.hookTimeout ?? PROMPT_HOOK_SECONDS) * 1000));
  const reply = await until([signal, late], (wanted) =>
    answerHook({
      hook: "prompt",
      client,
      payload: { ...payload, folder: resolve(cwd, folder) },
      settings,
      signal: wanted,
      tell: (text) => {
        stderr += say(text);
      },
    }),
  );
  return { stdout: printed(reply), stderr };
}
