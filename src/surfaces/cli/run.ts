import type { Command } from "commander";
import { type App, newConnection, settingsFor } from "../../app.ts";
import { plainLog } from "../../base/log.ts";
import { COMMAND } from "../../graph/writers.ts";
import { forbidden } from "../../ops/access.ts";
import type { Caller, Op, Progress, Role } from "../../ops/define.ts";
import type { Call, CallResult } from "../../ops/invoke.ts";
import type { Settings } from "../../settings/settings.ts";
import type { ServerClient } from "../remote/client.ts";
import type { Ask } from "./op-command.ts";
import { onServer, onStore } from "./open.ts";
import { printable, progressMeter, writeOut } from "./terminal.ts";
import { tellingIfStopped, watchWrites } from "./writing.ts";

/** A Cairn that is open for one command. */
export interface CommandSession {
  backend: App | ServerClient;
  caller: Caller;
  command: Command;
  ask: Ask;
  report(progress: Progress): void;
}

/** What a command does beyond calling its operation once. */
export interface Extension {
  /** Called after the operation's own flags are added. */
  addFlags?(command: Command): void;
  /** It runs the jobs that it queues, and reports on them in its own words. */
  runsJobs?: boolean;
  /** Its result, if it can and must do without opening the store. */
  unopened?(settings: Settings, input: object, role: Role): Promise<CallResult | undefined>;
  run?(session: CommandSession, input: object, op: Op): Promise<CallResult>;
}

/** Agents run commands too, but as a rule not at a terminal. This stops mistakes, not a hostile program. */
export function roleFor(command: Command, access: Role): Role {
  if (command.opts().asOwner === true || process.stdin.isTTY) return "owner";
  if (access !== "owner") return "agent";
  const group = command.parent?.parent ? `${command.parent.name()} ` : "";
  throw forbidden(
    `${group}${command.name()} is for the owner, and there is no terminal here.`,
    "If the owner wants this done from a script, add --as-owner.",
  );
}

interface Manner {
  role: Role;
  runsJobs?: boolean;
  streams?: boolean;
  bare?: boolean;
  unopened?(settings: Settings): Promise<CallResult | undefined> | undefined;
}

/** Opens a Cairn for one command, and prints the outcome that `work` gives. */
export async function runCommand(
  command: Command,
  { role, runsJobs, streams, bare, unopened }: Manner,
  work: (session: CommandSession) => Promise<CallResult | undefined>,
): Promise<void> {
  const flags = command.optsWithGlobals();
  const caller = { client: "cli", connection: COMMAND + newConnection(), role };
  const settings = await settingsFor(flags, process.env);
  const log = plainLog(runsJobs && !settings.chosen.includes("log") ? "error" : settings.log);
  async function print(outcome: CallResult): Promise<void> {
    const reply = `${flags.json ? JSON.stringify(outcome.result, null, 2) : printable(outcome.text())}\n`;
    if (streams) process.stderr.write(`${process.stdout.isTTY ? "\n" : ""}${reply}`);
    else if (bare && !flags.json) {
      const end = reply.indexOf("\n") + 1;
      process.stderr.write(reply.slice(end));
      await writeOut(reply.slice(0, end));
    } else await writeOut(reply);
  }
  const early = settings.server === undefined && (await unopened?.(settings));
  if (early) return print(early);
  watchWrites();
  const { backend, call } = await (settings.server === undefined
    ? onStore(settings, log, runsJobs)
    : onServer(settings.server, settings));
  const { report, clear } = progressMeter();
  const ask: Ask = (op, input) => {
    const calling = (ifStopped?: Call["ifStopped"]): Promise<CallResult> =>
      call(op, input, { caller, progress: report, ifStopped, output: writeOut }).finally(clear);
    return op.access === "reader" ? calling() : tellingIfStopped(calling);
  };
  try {
    const outcome = await work({ backend, caller, command, ask, report }).finally(clear);
    if (outcome) await print(outcome);
  } finally {
    await backend.close();
  }
}
