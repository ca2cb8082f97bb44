import { z } from "zod";
import type { Limit } from "../base/limits.ts";
import type { Database } from "../db/database.ts";
import type { Author, Graph } from "../graph/graph.ts";
import { hint } from "./hints.ts";
import type { AtMostOnce } from "./idempotency.ts";
import type { Runtime } from "./invoke.ts";

export const ROLES = ["reader", "agent", "owner"] as const;
export type Role = (typeof ROLES)[number];

export interface Caller extends Author {
  role: Role;
  /** If present, the only projects that it may use. */
  projects?: readonly string[];
  /** Its token is for `users/*`, besides those. */
  allUsers?: boolean;
  /**
   * What it came with: a token or a grant; nothing, over HTTP; or the store itself, as a process that opens the database
   * and a console session do. Only the last reaches every member's private project. Default: `store`.
   */
  credential?: "store" | "token" | "none";
  /** The user whose private project, `me`, its token opens, whatever `projects` says. Absent if it opens none. */
  member?: string;
  /** It has those projects from `--project auto`, and not from a token. */
  confined?: boolean;
  /** Calling over a network, and so with no right to this machine's files. */
  remote?: boolean;
}

export interface Progress {
  message: string;
  done: number;
  total: number;
}

export interface OpContext {
  runtime: Runtime;
  graph: Graph;
  caller: Caller;
  /** Another project that recall searches too. */
  fallbackProject?: string;
  /** Tells the caller that something was cut, degraded or not done as asked. */
  notice(text: string): void;
  /** Throws if the call was cancelled, so call it only where the work can be left. */
  progress(progress: Progress): void;
  /** What a command is to tell its user if a signal ends it from here on. */
  ifStopped?(text: string): void;
  /** Aborts when the caller gives up. Transactions and `progress` heed it already; give it to any other wait. */
  signal: AbortSignal;
  /** For work outside the store, which no rollback takes back. */
  atMostOnce: AtMostOnce;
  /** Sends data that is too large to be a result. */
  output(chunk: string): Promise<void>;
  /** The store, for a write that is rolled back and must take no receipt. None for a retry, as its first try passed. */
  forRehearsal(): Promise<Database | undefined>;
}

/** How an operation reads on the command line. Every input field also has a flag. */
export interface CliShape {
  /** The command, if not the operation's name: `token create` for `token_create`. */
  command?: string;
  /** Fields given by position; `name?` is optional. */
  args?: string[];
  /** A list field whose one item is described by the arguments and flags. */
  item?: string;
  /** A text field that `--file` fills. */
  file?: string;
  /** A text field that comes from a hidden prompt or stdin, and never from an argument. */
  unseen?: string;
  /** Its `output` goes to stdout, so its result goes to stderr. */
  streams?: boolean;
  /** Its text is one line for a script to capture, so notices go to stderr. */
  bare?: boolean;
  /** It is made for the console, so `cairn --help` leaves it to the reference. It still runs. */
  unlisted?: boolean;
  examples: string[];
}

export interface Op<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  summary: string;
  /** More for a model, after the summary. */
  guidance?: string;
  /** The least role that may call it. Readers' operations never write. */
  access: Role;
  /** It uses this machine's files or streams, so it is never served over a network. */
  local?: boolean;
  /** It concerns the whole store, not one project, so it takes no `project`. */
  storeWide?: boolean;
  destructive?: boolean;
  /** Not even its receipt may name the project afterwards. */
  erasesProject?: boolean;
  /**
   * It may write to users' projects alone, so a token that has only `users/*` need name no project. It must check
   * that the caller may use the call's own project before it does.
   */
  fillsUsers?: boolean;
  idempotent?: boolean;
  /** It may reach beyond the store, as code that it runs may. */
  openWorld?: boolean;
  /**
   * Another server's tool: it has no `project` or `notices`, and ignores unknown fields. A `bare` one shows only its text.
   * Neither it nor an `undeclared` one lists an output schema or annotations.
   */
  foreign?: { title?: string; bare?: boolean; undeclared?: boolean };
  /** Its result holds values of any type, which no schema that every client accepts can say. So MCP lists none. */
  freeForm?: boolean;
  /** Its result is no stored text and may be meant to hold a credential, so it is not masked. */
  unmasked?: boolean;
  cli?: CliShape;
  input: Input;
  output: Output;
  /** Rewrites the arguments before they are checked, for other spellings that the schema does not advertise. */
  adapt?(args: Record<string, unknown>): Record<string, unknown>;
  run(input: z.output<Input>, context: OpContext): Promise<z.output<Output>>;
  /** The whole result as compact text, for a model or a person. What it says beyond the result is a `hint`. */
  text(result: z.output<Output>): string;
}

export function defineOp<Input extends z.ZodObject, Output extends z.ZodObject>(
  op: Op<Input, Output>,
): Op<Input, Output> {
  return op;
}

/** Text that is refused when it is over one of the limits. */
export function limited(limit: Limit): z.ZodString {
  return z.string().meta({ limit });
}

/** Text that is to be stored. Keys and passwords are taken out before the operation sees it, with a notice. */
export function redacted(text: z.ZodString): z.ZodString {
  return text.meta({ ...text.meta(), redacted: true });
}

export function filled(text: z.ZodString = z.string()): z.ZodString {
  return text.regex(/\S/, "must not be blank").meta(text.meta() ?? {});
}

/** Text for which `null` means "clear it", and not "absent". Providers refuse lists of types, so it is advertised as text. */
export function clearable(text: z.ZodString = z.string()): z.ZodNullable<z.ZodString> {
  return text.nullable().meta({ ...text.meta(), type: "string", clearable: true });
}

export const changeField = z.string().optional().describe("What undo takes. Absent if nothing changed");

export function changeLine(change: string | undefined): string {
  return hint(change ? `Change ${change} (undo takes it back).` : "Nothing changed.");
}
