import { type Command, Option } from "commander";
import { App, settingsFor } from "../../app.ts";
import { plainLog } from "../../base/log.ts";
import { profiles } from "../../catalog.ts";
import { kebab, LIST_SETTINGS, SETTING_GROUPS, type Settings, variableOf } from "../../settings/settings.ts";
import { servePromptHooks } from "../hooks/serve.ts";
import { AS_OWNER } from "./op-command.ts";
import { roleFor } from "./run.ts";
import { shutdownSignal } from "./shutdown.ts";

/** How long the calls under way may take after a signal. */
const GRACE_MS = 5000;

/** Over stdio, unless a profile's variables ask for HTTP. */
export async function serveMcp(settings: Settings): Promise<void> {
  const replaced = settings.profile && profiles[settings.profile];
  const { stdio = true, http } = replaced?.transports?.(settings.env()) ?? {};
  if (http) return (await import("./services.ts")).serve(settings, { stdio, stdioOptional: true });
  const { runStdio } = await import("../mcp/stdio.ts");
  const stop = shutdownSignal();
  stop.addEventListener("abort", () => setTimeout(() => process.exit(), GRACE_MS).unref());
  if (settings.server !== undefined)
    return (await import("../mcp/through-server.ts")).runStdioThrough(settings.server, settings, stop);
  await App.using(
    settings,
    plainLog(settings.log),
    (app) => {
      const { db, log, defaultProject } = app.runtime;
      log.info({}, `Using project ${JSON.stringify(defaultProject)} in ${db.location}`);
      servePromptHooks(app);
      app.workInBackground();
      // A team's jobs are not for every member's editor to run.
      if ((db.dialect === "sqlite" || replaced?.runsJobs) && settings.jobs === "on") void app.runJobs();
      return runStdio(app, stop);
    },
    { waits: true, sharing: "host" },
  );
}

export function addSettings(
  command: Command,
  group: Record<string, { description?: string }>,
  { hidden = false } = {},
): void {
  for (const [key, { description }] of Object.entries(group)) {
    const option = new Option(`--${kebab(key)} <value>`, `${description} (${variableOf(key)})`).hideHelp(hidden);
    if (LIST_SETTINGS.includes(key)) option.argParser((value, earlier) => (earlier ? `${earlier},${value}` : value));
    command.addOption(option);
  }
}

export function addServices(program: Command): void {
  const serve = program
    .command("serve")
    .description("Serve MCP, REST and the console over HTTP.")
    .option("--stdio", "Also serve MCP on stdin and stdout, and stop when that client goes")
    .addHelpText(
      "after",
      "\nExamples:\n  cairn serve\n  cairn serve --db postgres://cairn@db/team --host 0.0.0.0 --allowed-hosts memory.example.org",
    )
    .action(async () => {
      const flags = serve.optsWithGlobals();
      await (await import("./services.ts")).serve(await settingsFor(flags, process.env), {
        stdio: flags.stdio === true,
      });
    });
  addSettings(serve, SETTING_GROUPS.serving);
  const worker = program
    .command("worker")
    .description("Run queued jobs until stopped.")
    .option("--once", "Exit when no job is queued or running")
    .addHelpText("after", "\nExamples:\n  cairn worker --db postgres://cairn@db/team\n  cairn worker --once")
    .action(async () => {
      const flags = worker.optsWithGlobals();
      await (await import("./services.ts")).work(await settingsFor(flags, process.env), { once: flags.once === true });
    });
}

export function addConsole(program: Command): void {
  const web = program
    .command("console")
    .description("Open the console in a browser, signed in. It starts a server if none is running.")
    .option("--no-open", "Only print the sign-in link")
    .option("--sign-out", "End every session instead, and void unused links")
    .option("--as-owner", AS_OWNER)
    .addHelpText("after", "\nExamples:\n  cairn console\n  cairn console --project demo")
    .action(async () => {
      roleFor(web, "owner");
      const flags = web.optsWithGlobals();
      const choices = { open: flags.open === true, signOut: flags.signOut === true };
      await (await import("./services.ts")).openConsole(await settingsFor(flags, process.env), choices);
    });
  addSettings(web, SETTING_GROUPS.serving);
}
