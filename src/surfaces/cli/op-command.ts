import { createReadStream } from "node:fs";
import { Argument, type Command, Option } from "commander";
import { invalid, jsonFault, unreadable } from "../../base/errors.ts";
import { LIMITS, type Limit, overLimit } from "../../base/limits.ts";
import { absolutePath } from "../../base/paths.ts";
import { Unreadable } from "../../base/unreadable.ts";
import { documentKindOf, loadDocumentReader } from "../../features/transfer/index.ts";
import { isRecord } from "../../ops/arguments.ts";
import type { Op } from "../../ops/define.ts";
import type { CallResult } from "../../ops/invoke.ts";
import { inputShape, type JsonSchema } from "../../ops/schemas.ts";
import { kebab } from "../../settings/settings.ts";
import { askUnseen } from "./unseen.ts";

export const AS_OWNER = "Say that this is the owner's wish, where there is no terminal";

const FILES_READ = "Check the path, and that it is a text file, or a document whose name ends in .pdf, .docx or .html.";

/** Calls an operation as the person at the command line. */
export type Ask = (op: Op, input: object) => Promise<CallResult>;

/** Lists of labels and ids, which people type as `a,b`. In any other list, such as one of names, a comma is text. */
const WITH_COMMAS = new Set(
  "ids changes kinds types tags addTags removeTags relations single multiple projects imports envs".split(" "),
);

interface Field {
  name: string;
  schema: JsonSchema;
  /** Belongs to the one item of the operation's list. */
  inItem: boolean;
}

function fieldsOf(op: Op): Field[] {
  const { project: _, ...fields } = inputShape(op).properties ?? {};
  return Object.entries(fields)
    .filter(([name]) => name !== op.cli?.unseen)
    .flatMap(([name, schema]): Field[] =>
      name === op.cli?.item
        ? Object.entries(schema.items?.properties ?? {})
            // With one item, a field that the call has too needs one flag.
            .filter(([inner]) => !(inner in fields))
            .map(([inner, field]) => ({ name: inner, schema: field, inItem: true }))
        : [{ name, schema, inItem: false }],
    );
}

const isList = ({ type, items }: JsonSchema): boolean => type === "array" && items?.type === "string";
const positionals = (op: Op): string[] => (op.cli?.args ?? []).map((arg) => arg.replace("?", ""));

function help(schema: JsonSchema): string {
  const choices = schema.enum ?? schema.items?.enum;
  return [schema.description, choices && `(${choices.join(", ")})`].filter(Boolean).join(" ");
}

function placeholder(schema: JsonSchema): string {
  if (schema.type === "boolean") return "";
  if (isList(schema)) return " <values...>";
  return { string: " <text>", integer: " <n>", number: " <n>" }[schema.type ?? ""] ?? " <json>";
}

/** Gives a command the arguments, flags and examples of its operation. */
export function describeCommand(command: Command, op: Op): void {
  const fields = fieldsOf(op);
  for (const name of positionals(op)) {
    const schema = fields.find((field) => field.name === name)?.schema ?? {};
    command.addArgument(new Argument(`[${name}${isList(schema) ? "..." : ""}]`, help(schema)));
  }
  for (const { name, schema } of fields) {
    const option = new Option(`--${kebab(name)}${placeholder(schema)}`, help(schema));
    command.addOption(option.hideHelp(positionals(op).includes(name)));
  }
  if (op.cli?.file) command.option("--file <path>", `Read ${op.cli.file} from a file, or - for stdin`);
  command.option("--as-owner", AS_OWNER);
  if (!op.cli?.unseen) command.option("--input <path>", "Read the whole input as JSON from a file, or - for stdin");
  const examples = (op.cli?.examples ?? []).map((example) =>
    `  cairn ${op.cli?.command ?? op.name} ${example}`.trimEnd(),
  );
  command.addHelpText("after", `\nExamples:\n${examples.join("\n")}`);
}

/** The operation's input, from a parsed command. */
export async function inputOf(command: Command, op: Op): Promise<Record<string, unknown>> {
  const flags = command.opts();
  const input = flags.input === undefined ? {} : await readInput(flags.input);
  const item: Record<string, unknown> = {};
  for (const { name, inItem } of fieldsOf(op)) {
    const placed: unknown = command.processedArgs[positionals(op).indexOf(name)];
    const value: unknown = flags[name] ?? (Array.isArray(placed) && placed.length === 0 ? undefined : placed);
    const split = Array.isArray(value) && WITH_COMMAS.has(name) ? value.join().split(/\s*,\s*/) : value;
    if (value !== undefined) (inItem ? item : input)[name] = split;
  }
  if (op.cli?.file && flags.file !== undefined) {
    const { text, title } = await readFile(flags.file);
    input[op.cli.file] = text;
    if (title && fieldsOf(op).some(({ name }) => name === "title")) input.title ??= title;
  }
  if (op.cli?.unseen && positionals(op).every((name) => name in input)) input[op.cli.unseen] = await readUnseen();
  // With nothing given at all, the empty item gets an error that names its fields.
  const isBare = flags.input === undefined && Object.keys(input).length === 0;
  if (op.cli?.item && (isBare || Object.keys(item).length > 0)) input[op.cli.item] = [item];
  return input;
}

async function readFile(path: string): Promise<{ text: string; title?: string }> {
  if (!documentKindOf(path)) return { text: await readText(path, "file") };
  const read = await (await loadDocumentReader()).readDocument(absolutePath(path));
  if (read instanceof Unreadable) throw unreadable(path, read, FILES_READ);
  if (read.missing) process.stderr.write(`In ${path}, ${read.missing}.\n`);
  return read;
}

async function readUnseen(): Promise<string> {
  const text = await (process.stdin.isTTY ? askUnseen("Value (not shown): ") : readText("-"));
  // The line break after a single line is echo's or an editor's. A key of several lines needs its last one.
  return text.replace(/^([^\r\n]*)\r?\n$/, "$1");
}

async function readInput(path: string): Promise<Record<string, unknown>> {
  const text = await readText(path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalid(`--input ${path} is not valid JSON: ${jsonFault(error)}.`, "Correct it and run the command again.");
  }
  if (isRecord(value)) return value;
  throw invalid(`--input ${path} does not hold a JSON object.`, "Give the operation's fields as one object.");
}

async function readText(path: string, limit: Limit = "request"): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(absolutePath(path))) {
      size += chunk.length;
      if (size > LIMITS[limit].most) throw overLimit(limit, path);
      chunks.push(chunk);
    }
    return (await import("../../base/decode.ts")).decodeText(Buffer.concat(chunks));
  } catch (cause) {
    throw unreadable(path, cause, FILES_READ);
  }
}
