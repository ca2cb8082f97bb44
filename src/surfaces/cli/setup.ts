import { type Command, Option } from "commander";

const EXAMPLES = `
Settings given here, such as --db or --toolsets, are written into the clients' entries.
With --server, commands use that server too. Its token comes from CAIRN_TOKEN, a prompt or stdin.

Examples:
  cairn setup
  cairn setup cursor codex --dry-run
  cairn setup claude-desktop --swap --yes
  cairn setup --server https://memory.example.com
  cairn setup --remove`;

export function addSetup(program: Command): void {
  const command = program
    .command("setup")
    .description("Add Cairn to the AI clients on this machine. It shows each change and asks first.")
    .argument(
      "[clients...]",
      "claude-code, claude-desktop, cursor, vscode, codex or gemini. Default: all that are installed",
    )
    .addOption(
      new Option("--scope <scope>", "For all your projects, or only this one")
        .choices(["user", "project"])
        .default("user"),
    )
    .option("-y, --yes", "Do not ask")
    .option("--dry-run", "Only show the changes")
    .option("--no-hooks", "Leave the clients' hooks as they are")
    .addOption(
      new Option("--ingest", "Add the hook that stores each finished conversation").conflicts(["hooks", "remove"]),
    )
    .option("--no-ingest", "Take that hook out")
    .addOption(
      new Option("--swap", "Take the place and the data of any server that Cairn replaces").conflicts("remove"),
    )
    .option("--no-swap", "Leave such servers as they are")
    .option("--store <name=file>", "Swap, and take this entry's data from this file", (pair, all: string[] = []) => [
      ...all,
      pair,
    ])
    .addOption(new Option("--local", "Go back from a server to this machine's store").conflicts("remove"))
    .option("--remove", "Take out what setup added, and put back what it swapped")
    .addHelpText("after", EXAMPLES)
    .action(async (clients: string[]) => {
      const { runSetup } = await import("../setup/command.ts");
      if (!(await runSetup(clients, command.optsWithGlobals()))) process.exitCode = 1;
    });
}
