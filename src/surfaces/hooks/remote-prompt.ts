// The prompt hook with `--server`. It is bundled by itself, and makes one request with none of the rest of the program loaded.
import { parseArgs } from "node:util";
import { type ParseError, parse } from "jsonc-parser";
import { cleanToken, serverAddress } from "../../settings/server.ts";
import { serverToken } from "../../settings/server-token.ts";
import { kebab, variableOf } from "../../settings/spelling.ts";
import { ServerClient } from "../remote/client.ts";
import { callerOf, type Framed, type HookCall, type HookSettings, placeOfChat, queryOf, replyWith } from "./call.ts";
import { HOOK_CLIENT_NAMES } from "./clients.ts";
import { answerInTime } from "./deadline.ts";
import { isForAnotherClient } from "./payload.ts";

interface RemoteSettings extends HookSettings {
  server: string;
  token?: string;
  promptTokens?: number;
}

const READ = ["client", "home", "server", "project", "agentProjects", "promptTokens", "hookTimeout"];
/** What setup may write into a hook's command, and this hook has no use for. */
const UNUSED = ["briefingTokens", "log"];
const options = Object.fromEntries(
  [...READ, ...UNUSED].map((key) => [kebab(key), { type: "string", multiple: true } as const]),
);

/** The hook's settings if they are plain and name a server. For all else it gives nothing, or throws: `loadSettings` decides. */
function plainCall(
  args: string[],
  home: string,
  text: string,
): Pick<HookCall<RemoteSettings>, "client" | "settings"> | undefined {
  const { env } = process;
  const { values } = parseArgs({ args, options });
  const errors: ParseError[] = [];
  const file = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length > 0 || Object.values(values).some((given) => given?.length !== 1)) return undefined;
  const read = (key: string): string => String(values[kebab(key)]?.[0] || env[variableOf(key)] || (file[key] ?? ""));
  const [tokens, timeout, project] = [read("promptTokens"), read("hookTimeout"), read("project")];
  const client = HOOK_CLIENT_NAMES.find((name) => name === values.client?.[0]);
  const isUsable =
    /^\d{0,3}$|^[12]\d{3}$/.test(tokens) && (!timeout || (Number(timeout) > 0 && Number(timeout) <= 3600));
  if (!client || !isUsable || read("profile") || (env.CAIRN_DB && !values.server)) return undefined;
  const server = serverAddress(read("server"));
  const settings = {
    home,
    server,
    token: cleanToken(serverToken(home, server, env)),
    project: project || undefined,
    agentProjects: read("agentProjects")
      .split(",")
      .flatMap((name) => name.trim() || []),
    promptTokens: tokens ? Number(tokens) : undefined,
    hookTimeout: timeout ? Number(timeout) : undefined,
    env: (): NodeJS.ProcessEnv => env,
  };
  return { client, settings };
}

async function answer(call: HookCall<RemoteSettings>): Promise<object | undefined> {
  const { client, payload, settings } = call;
  const prompt = isForAnotherClient(client, payload) ? "" : queryOf(client, payload);
  if (!prompt.trim()) return undefined;
  const { result } = await new ServerClient(settings.server, settings.token).send(
    "/call/for_prompt",
    { prompt, tokens: settings.promptTokens },
    { caller: callerOf(client, payload.chat), place: placeOfChat(call) },
  );
  return replyWith(call, result as Framed);
}

/** Whether it has answered the hook. `settingsText` is that of the settings file. */
export async function promptThroughServer(args: string[], home: string, settingsText: string): Promise<boolean> {
  const call = plainCall(args, home, settingsText);
  if (call) await answerInTime(answer, async () => ({ hook: "prompt", ...call }));
  return call !== undefined;
}
