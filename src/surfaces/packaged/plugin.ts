// What the Claude Code plugin starts: its server with no arguments, and its hooks with those of `cairn hook`.
import { spawn } from "node:child_process";
import { mkdirSync, openSync } from "node:fs";
import { join } from "node:path";

const args = process.argv.slice(2);
const [command, event] = args;
const { env } = process;

/** A plugin's SessionEnd hook is stopped after 1.5 seconds whatever its timeout, so a process of its own takes the input. */
function detach(): void {
  const folder = env.CLAUDE_PLUGIN_DATA;
  if (folder) mkdirSync(folder, { recursive: true });
  spawn(process.execPath, process.argv.slice(1), {
    env: { ...env, CAIRN_DETACHED: "1" },
    stdio: ["inherit", "ignore", folder ? openSync(join(folder, "chats.log"), "a", 0o600) : "ignore"],
    detached: true,
    windowsHide: true,
  }).unref();
}

async function run(): Promise<void> {
  const { placeOf } = await import("../setup/clients.ts");
  const { missingPart } = await import("../setup/entries.ts");
  const { codeEntry, hasHook, variablesOf } = await import("./from-setup.ts");
  const { standBy, startCairn, useVariables } = await import("./start.ts");
  const folder = env.CLAUDE_PROJECT_DIR || process.cwd();
  const place = placeOf(env, folder);
  if (command === "hook" && hasHook(event, place, folder)) return;
  const entry = codeEntry(place);
  if (command !== "hook" && entry && !missingPart(entry.words)) return standBy("claude-code");
  // The hooks must use the memory that the tools do, and an entry that outlived its copy of Cairn still says which.
  if (entry) useVariables(variablesOf(entry, env));
  else env.CAIRN_PROJECT ||= "auto";
  await startCairn(args);
}

if (event !== "end" || env.CAIRN_DETACHED) await run();
else if (env.CLAUDE_PLUGIN_OPTION_STORE_CHATS === "true") detach();
