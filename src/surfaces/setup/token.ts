import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { cleanToken } from "../../settings/server.ts";
import { serverToken } from "../../settings/server-token.ts";
import { ServerClient } from "../remote/client.ts";
import { notCairn } from "../remote/failures.ts";

/** With a token that works in hand, setup waits only this long for a pipe that may never bring another. */
const PIPE_MS = 2000;
const CHECK_MS = 15_000;

const session = z.object({ user: z.string(), role: z.string() });

/** A token that its server has accepted. A server that has made none needs none from its own machine. */
export interface SignIn {
  server: string;
  token?: string;
  user: string;
  role: string;
}

async function signIn(server: string, given: string | undefined): Promise<SignIn> {
  const token = cleanToken(given);
  const client = new ServerClient(server, token);
  const call = { caller: { client: "cli", connection: "setup", role: "agent" } } as const;
  try {
    const response = await client.request("/session", call, { method: "GET", silenceMs: CHECK_MS });
    const known = session.safeParse(await json(response).catch(() => undefined)).data;
    if (!known) throw notCairn(server, response);
    return { server, token, ...known };
  } finally {
    await client.close();
  }
}

/** The first line of stdin. At a terminal it asks, and does not show what is typed. */
function readLine(question: string, signal?: AbortSignal): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal, signal });
  if (terminal) process.stderr.write(question);
  return new Promise<string>((resolve) => {
    lines.once("line", resolve).once("close", () => resolve(""));
    lines.once("SIGINT", () => {
      lines.close();
      process.kill(process.pid, "SIGINT");
    });
  }).finally(() => {
    lines.close();
    if (terminal) process.stderr.write("\n");
    else process.stdin.destroy();
  });
}

/** Takes a token from `CAIRN_TOKEN`, or else from the terminal or stdin, or else the kept one, and has the server check it. */
export async function obtainToken(
  server: string,
  home: string,
  env: NodeJS.ProcessEnv,
  asks: boolean,
): Promise<SignIn> {
  const known = serverToken(home, server, env);
  if (env.CAIRN_TOKEN?.trim()) return signIn(server, known);
  const present = await signIn(server, known).catch((error: unknown) => {
    if (error instanceof CairnError && error.kind === "unauthenticated") return undefined;
    throw error;
  });
  if (present && process.stdin.isTTY && !asks) return present;
  const question = `Token for ${server}${present ? ` (Enter to go on as ${present.user})` : ""}: `;
  const limit = present && !process.stdin.isTTY ? AbortSignal.timeout(PIPE_MS) : undefined;
  const given = (await readLine(question, limit)).trim();
  if (given) return signIn(server, given);
  if (present) return present;
  throw new CairnError("unauthenticated", {
    kind: "unauthenticated",
    message: `Nothing was changed: ${server} ${known ? "no longer accepts the token that was kept" : "needs a token"}.`,
    fix: "Its owner makes one with: cairn token create --role agent. Type it when asked, pipe it in, or set CAIRN_TOKEN.",
  });
}
