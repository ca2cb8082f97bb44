// The memory tool's commands. A file is a document, and a folder is the start of its files' names.
import type { BetaMemoryTool20250818Command } from "@anthropic-ai/sdk/resources/beta";
import { distinct } from "../../base/lists.ts";
import { count } from "../../base/text.ts";
import { foldersAbove, memoryPath, ROOT } from "./anthropic-paths.ts";
import type { Documents, Edit, Read } from "./documents.ts";

export type Command = BetaMemoryTool20250818Command;
type Given<Name> = Extract<Command, { command: Name }>;

/** Begins each file's name as a source, so that no path names another of the user's sources. */
const PREFIX = "memory-tool:";
const LISTED_DEPTH = 2;
/** Lines shown on each side of an edit. */
const AROUND = 2;

export function runCommand(documents: Documents, given: Command): Promise<string> {
  switch (given.command) {
    case "view":
      return view(documents, given);
    case "create":
      return create(documents, given);
    case "str_replace":
      return replace(documents, given);
    case "insert":
      return insert(documents, given);
    case "delete":
      return remove(documents, given);
    case "rename":
      return rename(documents, given);
    default:
      throw new Error("command must be view, create, str_replace, insert, delete or rename.");
  }
}

async function view(documents: Documents, { path: given, view_range }: Given<"view">): Promise<string> {
  const path = memoryPath(given);
  const file = await documents.read(PREFIX + path);
  if (!file) return listing(documents, path);
  const lines = linesOf(file.text);
  if (lines.length === 0) return `${path} is empty.`;
  const [from = 1, to = -1] = view_range ?? [];
  if (!Number.isInteger(from) || !Number.isInteger(to) || from > lines.length || (to !== -1 && to < Math.max(1, from)))
    throw new Error(
      `view_range must be [first, last], with -1 for the end. ${path} has ${count(lines.length, "line")}.`,
    );
  return `${path}, with line numbers:\n${numbered(lines, from, to === -1 ? lines.length : to)}`;
}

async function listing(documents: Documents, path: string): Promise<string> {
  const files = await filesUnder(documents, path);
  if (files.length === 0 && path !== ROOT) throw missing(path);
  const entries = files.flatMap((file) => {
    const steps = file.slice(path.length + 1).split("/");
    return steps
      .slice(0, LISTED_DEPTH)
      .map((_, at) => `${path}/${steps.slice(0, at + 1).join("/")}${at + 1 < steps.length ? "/" : ""}`);
  });
  return entries.length > 0 ? `${path}, two levels deep:\n${distinct(entries).join("\n")}` : `${path} is empty.`;
}

async function create(documents: Documents, given: Given<"create">): Promise<string> {
  const [path, text] = [memoryPath(given.path), textField(given.file_text, "file_text")];
  await requireFree(documents, path);
  await documents.write([{ action: "put", name: PREFIX + path, text, ifVersion: "none" }]);
  return `Created ${path}.`;
}

async function replace(documents: Documents, given: Given<"str_replace">): Promise<string> {
  const path = memoryPath(given.path);
  const [old, fresh] = [textField(given.old_str, "old_str"), textField(given.new_str ?? "", "new_str")];
  if (old === "") throw new Error("old_str is empty. To add text, use insert.");
  const file = await requireFile(documents, path);
  const { text } = file;
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  const [at, last] = [text.indexOf(old), text.lastIndexOf(old)];
  if (at < 0)
    throw new Error(`Nothing was changed: ${path} does not hold old_str. View it, and copy the text exactly.`);
  if (last > at) {
    throw new Error(
      `Nothing was changed: old_str is in ${path} more than once, first on line ${lineAt(at)} and last on line ${lineAt(last)}. Give more of the text around it.`,
    );
  }
  await rewrite(documents, file, text.slice(0, at) + fresh + text.slice(at + old.length));
  const lines = linesOf((await documents.read(file.name))?.text ?? "");
  const end = lineAt(at) + fresh.split("\n").length - 1;
  return `Edited ${path}. It now reads:\n${numbered(lines, lineAt(at) - AROUND, end + AROUND)}`;
}

async function insert(documents: Documents, given: Given<"insert">): Promise<string> {
  const [path, added, line] = [memoryPath(given.path), textField(given.insert_text, "insert_text"), given.insert_line];
  const file = await requireFile(documents, path);
  const lines = linesOf(file.text);
  if (!Number.isInteger(line) || line < 0 || line > lines.length)
    throw new Error(`Nothing was changed: insert_line must be from 0 to ${lines.length}, the last line of ${path}.`);
  const ending = file.text.includes("\r\n") ? "\r\n" : "\n";
  const ended = (text: string): string => (text.endsWith("\n") ? text : text + ending);
  await rewrite(documents, file, [...lines.slice(0, line), added].map(ended).concat(lines.slice(line)).join(""));
  return `Inserted the text after line ${line} of ${path}.`;
}

async function remove(documents: Documents, given: Given<"delete">): Promise<string> {
  const path = memoryPath(given.path);
  const files = await filesAt(documents, path);
  await documents.write(files.map((file): Edit => ({ action: "delete", name: PREFIX + file })));
  return `Deleted ${path}.`;
}

async function rename(documents: Documents, given: Given<"rename">): Promise<string> {
  const [from, to] = [memoryPath(given.old_path, "old_path"), memoryPath(given.new_path, "new_path")];
  const files = await filesAt(documents, from);
  if (to.startsWith(`${from}/`)) throw new Error(`Nothing was changed: ${from} cannot be moved into itself.`);
  await requireFree(documents, to);
  await documents.write(
    files.map((file): Edit => ({ action: "rename", name: PREFIX + file, to: PREFIX + to + file.slice(from.length) })),
  );
  return `Renamed ${from} to ${to}.`;
}

const rewrite = (documents: Documents, { name, version }: Read, text: string): Promise<void> =>
  documents.write([{ action: "put", name, text, ifVersion: version }]);

async function filesUnder(documents: Documents, folder: string): Promise<string[]> {
  return (await documents.list(`${PREFIX}${folder}/`)).map(({ name }) => name.slice(PREFIX.length));
}

/** What is deleted or moved with a path. */
async function filesAt(documents: Documents, path: string): Promise<string[]> {
  if (path === ROOT) throw new Error(`${ROOT} itself cannot be deleted or renamed. Name something inside it.`);
  const files = (await documents.read(PREFIX + path)) ? [path] : await filesUnder(documents, path);
  if (files.length === 0) throw missing(path);
  return files;
}

async function requireFile(documents: Documents, path: string): Promise<Read> {
  const file = await documents.read(PREFIX + path);
  if (file) return file;
  throw new Error(`There is no file ${path}. View ${ROOT} to see what there is.`);
}

async function requireFree(documents: Documents, path: string): Promise<void> {
  if (path === ROOT || (await filesUnder(documents, path)).length > 0)
    throw new Error(`Nothing was changed: ${path} is a folder. Give a path that is not taken.`);
  for await (const [file] of documents.batches([path, ...foldersAbove(path)].map((one) => PREFIX + one))) {
    const taken = file?.name.slice(PREFIX.length);
    if (taken)
      throw new Error(`Nothing was changed: the file ${taken} exists. Edit it, delete it, or use another path.`);
  }
}

function textField(value: unknown, field: string): string {
  if (typeof value === "string") return value;
  throw new Error(`Nothing was changed: ${field} must be given, as text.`);
}

const missing = (path: string): Error => new Error(`There is nothing at ${path}. View ${ROOT} to see what there is.`);

/** Each with its line ending. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function numbered(lines: readonly string[], from: number, to: number): string {
  const first = Math.max(1, from);
  return lines
    .slice(first - 1, to)
    .map((line, index) => `${String(first + index).padStart(6)}\t${line.replace(/\r?\n$/, "")}`)
    .join("\n");
}
