// Hands a prompt hook to a running server, which has loaded and warmed all that this process would have to. It is bundled
// by itself, and must import little.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { RELAY_MEASURE } from "../../base/process.ts";
import { PATIENCE_MS, Peer } from "../../models/shared/peer.ts";
import { Places } from "../../models/shared/places.ts";
import { homeOf } from "../../settings/home.ts";

/** All that a hook's answer depends on. */
export interface RelayedHook {
  args: string[];
  input: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  home: string;
  userHome: string;
}

export interface Printed {
  stdout: string;
  stderr: string;
}

/** A client writes the input as it starts the hook. */
const INPUT_MS = 200;
/** Other variables, such as keys, stay in this process. */
const NEEDED = /^(CAIRN_.*|HF_HUB_OFFLINE|TZ)$/;

/** What has come on stdin so far, left there to be read again. */
async function peek(): Promise<string> {
  await once(process.stdin, "readable", { signal: AbortSignal.timeout(INPUT_MS) });
  const chunk: Buffer | null = process.stdin.read();
  if (chunk) process.stdin.unshift(chunk);
  return chunk?.toString() ?? "";
}

// By its address, so that it stays a bundle of its own.
const remote = (): Promise<typeof import("./remote-prompt.ts")> =>
  import(new URL("hook-remote.js", import.meta.url).href);

const homeIn = (args: string[]): string =>
  homeOf(parseArgs({ args, options: { home: { type: "string" } }, strict: false }).values.home, process.env);

/** Whether the hook was answered through the server that its settings name. */
async function askRemote(args: string[]): Promise<boolean> {
  const home = homeIn(args);
  const file = join(home, "settings.json");
  const text = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  const isNamed =
    args.some((word) => word.startsWith("--server")) || process.env.CAIRN_SERVER || text.includes('"server"');
  return Boolean(isNamed) && (await remote()).promptThroughServer(args, home, text);
}

async function ask(args: string[]): Promise<Printed | undefined> {
  const home = homeIn(args);
  const places = new Places(home);
  const names = places.names();
  if (names.length === 0) return undefined;
  const input: RelayedHook = {
    args,
    input: await peek(),
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => NEEDED.test(name))),
    cwd: process.cwd(),
    home,
    userHome: homedir(),
  };
  for (const name of names) {
    const peer = new Peer(places.address(name), PATIENCE_MS.guest, (error) => places.removeIfDead(name, error));
    const reply = await peer.ask({ task: "errand", input });
    peer.close();
    if (reply && "value" in reply && reply.value) return reply.value as Printed;
    // A silent server would hold up each of the others in turn, since they ask it for the model.
    if (!reply && peer.silent) break;
  }
  return undefined;
}

/** Whether a server answered. If none did, for whatever reason, the hook is run here, and says what is wrong. */
export async function relayPrompt(args: string[]): Promise<boolean> {
  if (await askRemote(args).catch(() => false)) return true;
  const start = process.uptime() * 1000;
  const alive = setInterval(() => {}, 2 ** 30);
  const printed = await ask(args).catch(() => undefined);
  clearInterval(alive);
  if (!printed) {
    performance.measure(RELAY_MEASURE, { start, end: process.uptime() * 1000 });
    return false;
  }
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  if (printed.stderr) process.stderr.write(printed.stderr);
  process.stdout.write(printed.stdout, () => process.exit(0));
  return true;
}
