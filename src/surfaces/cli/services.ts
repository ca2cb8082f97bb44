import { once } from "node:events";
import { pino } from "pino";
import { App } from "../../app.ts";
import { asCairnError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { count } from "../../base/text.ts";
import { operations } from "../../catalog.ts";
import { endAllSessions, tokensExist } from "../../features/access/index.ts";
import { isLoopback } from "../../http/guards.ts";
import { findOp } from "../../ops/invoke.ts";
import { placeOf } from "../../settings/place.ts";
import type { Settings } from "../../settings/settings.ts";
import { servePromptHooks } from "../hooks/serve.ts";
import { type HttpServer, startHttp } from "../http/server.ts";
import { runStdio } from "../mcp/stdio.ts";
import { connectTo } from "../remote/backend.ts";
import { allowBulkWork, allowMoreGarbage } from "./heap.ts";
import { enterRepository } from "./repository.ts";
import { shutdownSignal } from "./shutdown.ts";
import { openBrowser, runningServer, signInLink } from "./sign-in.ts";
import { writeOut } from "./terminal.ts";

/** One JSON object a line, on stderr. */
function structuredLog({ log: level }: Settings): Log {
  const formatters = { level: (label: string): object => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}

async function until(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

async function serveUntil(app: App, server: HttpServer, stop: AbortSignal, main: () => Promise<void>): Promise<void> {
  const { db, log, defaultProject } = app.runtime;
  log.info({ url: server.url, database: db.location, project: defaultProject }, "listening");
  servePromptHooks(app);
  app.workInBackground();
  if (app.settings.jobs === "on") void app.runJobs({ stop });
  try {
    await main();
  } finally {
    log.info({}, "shutting down");
    await server.close();
  }
}

interface Serving {
  stdio: boolean;
  /** Stdin may be closed from the start, as a container's is. Then HTTP carries on. */
  stdioOptional?: boolean;
}

/** Serves HTTP until told to stop or, with `stdio`, until that client goes. */
export function serve(settings: Settings, { stdio, stdioOptional }: Serving): Promise<void> {
  allowMoreGarbage();
  const stop = shutdownSignal();
  return App.using(
    settings,
    structuredLog(settings),
    async (app) => {
      const server = await startHttp(app);
      await serveUntil(app, server, stop, async () => {
        if (stdio) {
          await runStdio(app, stop);
          return stdioOptional && !process.stdin.bytesRead ? until(stop) : undefined;
        }
        const { url } = server;
        process.stdout.write(`Cairn is listening on ${url}\n  MCP:     ${url}/mcp\n  REST:    ${url}/openapi.json\n`);
        if (settings.publicUrl) process.stdout.write(`  Public:  ${settings.publicUrl}/mcp\n`);
        if (server.apiUrl) process.stdout.write(`  API:     ${server.apiUrl}\n`);
        const link = await welcomeLink(app, server).catch(() => undefined);
        const way = link ? `${link} (signs you in, once)` : `${url} (to sign in, run: cairn console)`;
        process.stdout.write(`  Console: ${way}\n`);
        await until(stop);
      });
    },
    { waits: stdio, sharing: "host" },
  );
}

/** A shared server's output is collected with its logs, which is no place for a way in as the owner. */
async function welcomeLink(app: App, { localUrl }: HttpServer): Promise<string | undefined> {
  const personal = isLoopback(app.settings.host) && !app.settings.publicUrl && !(await tokensExist(app.runtime.db));
  return personal || process.stdout.isTTY ? signInLink(app, localUrl) : undefined;
}

/** No sign-in link is made, since its session would outlast the token, and reach more than that does. */
async function showServersConsole(server: string, settings: Settings, open: boolean): Promise<void> {
  const place = placeOf(settings, settings.env(), { command: true });
  const client = await connectTo(server, settings, { place });
  const caller = { client: "cli", connection: "console", role: "reader" } as const;
  const { result } = await client.call(findOp(operations, "status"), {}, { caller }).finally(() => client.close());
  const link = `${server}/#${new URLSearchParams({ project: String(result.project) })}`;
  process.stderr.write("Sign in there with your token, or with a link from `cairn console` on the server.\n");
  await writeOut(`${link}\n`);
  if (open) openBrowser(link);
}

/** Opens the console signed in. If no server is running, this becomes one. */
export function openConsole(settings: Settings, { open, signOut }: { open: boolean; signOut: boolean }): Promise<void> {
  const { chosen, server } = settings;
  if (server !== undefined && !signOut) return showServersConsole(server, settings, open);
  const log = structuredLog(chosen.includes("log") ? settings : { ...settings, log: "warn" });
  return App.using(
    settings,
    log,
    async (app) => {
      if (signOut) return writeOut(`Ended ${count(await endAllSessions(app.runtime.db), "session")}.\n`);
      const named = (await enterRepository(app)) !== undefined || chosen.includes("project");
      async function show(url: string): Promise<void> {
        const link = await signInLink(app, url, named ? app.runtime.defaultProject : undefined);
        await writeOut(`${link}\n`);
        if (open) openBrowser(link);
      }
      const running = await runningServer(app);
      if (running) return show(running);
      const stop = shutdownSignal();
      const server = await startHttp(app).catch((error: unknown) => {
        if (chosen.includes("port") || asCairnError(error).code !== "cannot_listen") throw error;
        return startHttp(app, 0);
      });
      await serveUntil(app, server, stop, async () => {
        process.stderr.write(`Cairn is listening on ${server.url}. To stop it, press Ctrl-C.\n`);
        await show(server.localUrl);
        await until(stop);
      });
    },
    { sharing: "host" },
  );
}

/** Runs jobs until told to stop or, with `once`, until there are none. */
export function work(settings: Settings, options: { once: boolean }): Promise<void> {
  allowBulkWork();
  const stop = shutdownSignal();
  const log = structuredLog(settings);
  return App.using(
    settings,
    log,
    async (app) => {
      log.info({ database: app.runtime.db.location }, "working");
      if (options.once) await app.catchUp();
      else app.workInBackground();
      return app.runJobs({ stop, ...options });
    },
    { sharing: options.once ? "borrower" : "host" },
  );
}
