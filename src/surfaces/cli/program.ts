import { Command, Help } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { settingsFor } from "../../app.ts";
import { invalid } from "../../base/errors.ts";
import { nearest, quoted } from "../../base/text.ts";
import { features } from "../../catalog.ts";
import { extract } from "../../features/extraction/index.ts";
import { ingest } from "../../features/memory/index.ts";
import { backupOp } from "../../features/transfer/index.ts";
import { tidy } from "../../features/upkeep/index.ts";
import type { Op } from "../../ops/define.ts";
import { operationsOf } from "../../ops/feature.ts";
import { SETTING_GROUPS, type Settings } from "../../settings/settings.ts";
import { backupCommand } from "./backup.ts";
import { extractCommand, ingestCommand } from "./extraction.ts";
import { HEADINGS, headingOf } from "./headings.ts";
import { allowBulkWork } from "./heap.ts";
import { addHook } from "./hook.ts";
import { AS_OWNER, describeCommand, inputOf } from "./op-command.ts";
import { addReview } from "./review/command.ts";
import { type Extension, roleFor, runCommand } from "./run.ts";
import { addConsole, addServices, addSettings, serveMcp } from "./service-commands.ts";
import { addSetup } from "./setup.ts";
import { tidyCommand } from "./tidy.ts";

/** The commands that do more than call their operation once. */
const EXTENSIONS = new Map<Op, Extension>([
  [ingest, ingestCommand],
  [extract, extractCommand],
  [tidy, tidyCommand],
  [backupOp, backupCommand],
]);

/** The commands that are no operation, by their heading. */
const OWN_COMMANDS: Record<string, ((program: Command) => void)[]> = {
  [HEADINGS.everyday]: [addReview, addConsole],
  [HEADINGS.serving]: [addSetup, addDoctor, addServices, addHook],
};

const EXAMPLES = `
The console's own queries, such as entities and inbox, are commands too: see docs/reference/operations.md.
With no command, cairn serves MCP over stdio.

Examples:
  cairn remember Mira "Leads the billing team" --type person
  cairn recall "who leads billing"
  cairn history
  cairn import memory.jsonl
  cairn recall --help`;

/** The commands go before the flags, which are many. */
function formatHelp(command: Command, help: Help): string {
  const sections = Help.prototype.formatHelp.call(help, command, help).trimEnd().split("\n\n");
  const isFlags = (section: string): number => Number(/^(Global )?Options:/.test(section));
  return `${sections.sort((a, b) => isFlags(a) - isFlags(b)).join("\n\n")}\n`;
}

/** With no command, Cairn is an MCP server. */
async function withoutCommand(program: Command): Promise<void> {
  const [stray] = program.args;
  if (stray !== undefined) {
    const isFlag = stray.startsWith("-");
    const known = isFlag
      ? program.options.flatMap(({ long }) => long ?? [])
      : program.commands.map((one) => one.name());
    // A flag's value may be a secret.
    const [word = stray] = stray.split("=");
    const guess = nearest(word, known);
    throw invalid(
      `Unknown ${isFlag ? "flag" : "command"} ${quoted(word)}.`,
      `${guess ? `Did you mean ${guess}? ` : ""}For the list, run: cairn --help`,
    );
  }
  return serveMcp(await settingsFor(program.opts(), process.env));
}

/** Only the operations that `words` name get their arguments and flags. */
export function createProgram(words: readonly string[] = process.argv): Command {
  const program = new Command("cairn")
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name(), formatHelp })
    .showHelpAfterError("For the flags, add --help.")
    .addHelpText("after", EXAMPLES)
    .option("--json", "Print the result as JSON")
    .option("--home <folder>", "Cairn's folder, with all that it keeps (CAIRN_HOME)");
  addSettings(program, SETTING_GROUPS.general);
  addSettings(program, SETTING_GROUPS.tuning, { hidden: true });
  for (const heading of Object.values(HEADINGS)) {
    program.commandsGroup(heading);
    for (const feature of features)
      for (const op of operationsOf(feature)) if (headingOf(op, feature) === heading) addOperation(program, op, words);
    for (const add of OWN_COMMANDS[heading] ?? []) add(program);
  }
  program.commandsGroup(HEADINGS.everyday).helpCommand(true);
  // Or a mistyped command would be reported as its first flag.
  return program
    .allowExcessArguments()
    .allowUnknownOption()
    .action(() => withoutCommand(program));
}

function addDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("Check the database, indexes, models, tools and clients, and say how to fix each. It changes nothing.")
    .option("--as-owner", AS_OWNER)
    .option("--all-projects", "Check the project of every user of an app, and not only of the first 100")
    .addHelpText("after", "\nExamples:\n  cairn doctor\n  cairn doctor --json")
    .action(async () => (await import("./doctor.ts")).doctor(command.optsWithGlobals(), roleFor(command, "agent")));
}

function addOperation(program: Command, op: Op, words: readonly string[]): void {
  const [first = op.name, second] = op.cli?.command?.split(" ") ?? [];
  const group = (): Command =>
    program.commands.find((known) => known.name() === first) ?? program.command(first).description(`Manage ${first}s.`);
  const options = { hidden: op.cli?.unlisted };
  bind(second ? group().command(second, options) : program.command(first, options), op, words.includes(first));
  // Its own name works too: `token_list` for `token list`.
  if (second && words.includes(op.name)) bind(program.command(op.name, { hidden: true }), op, true);
}

function bind(command: Command, op: Op, withFlags: boolean): void {
  command.summary(op.summary).description([op.summary, op.guidance].join(" ").trim());
  const extension = EXTENSIONS.get(op);
  command.action(async () => {
    const role = roleFor(command, op.access);
    allowBulkWork();
    const input = await inputOf(command, op);
    const how = {
      role,
      runsJobs: extension?.runsJobs,
      streams: op.cli?.streams,
      bare: op.cli?.bare,
      unopened: (settings: Settings) => extension?.unopened?.(settings, input, role),
    };
    await runCommand(command, how, (session) => extension?.run?.(session, input, op) ?? session.ask(op, input));
  });
  // Making every command's schemas would slow the start of the MCP server.
  if (withFlags) describeCommand(command, op);
  extension?.addFlags?.(command);
}
