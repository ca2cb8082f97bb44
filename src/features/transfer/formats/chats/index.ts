import { basename, dirname } from "node:path";
import { CairnError, invalid } from "../../../../base/errors.ts";
import { sum } from "../../../../base/lists.ts";
import { digest } from "../../../../base/text.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { importRecords } from "../../import-records.ts";
import type { ImportSummary } from "../../import-summary.ts";
import type { Importer, ImportInput, ImportRequest } from "../format.ts";
import { chatFilesIn, withChatFiles } from "./files.ts";
import { type ChatFile, CONVERSATIONS, holdsChats, isManifest, isPartOfExport, isZip } from "./layout.ts";
import { readChats } from "./read.ts";

/** An archive is read from its end, and a manifest points to the files beside it. A stream allows neither. */
async function* unlessFileNeeded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const head of chunks) {
    if (isFirst && (isZip({ head }) || isManifest(head))) {
      throw invalid(
        "Nothing was imported: an archive or its manifest cannot be sent as text or imported in the background.",
        "Leave out --background, or unpack it and import its conversations.json.",
      );
    }
    isFirst = false;
    yield head;
  }
}

function importFiles(
  path: string,
  files: ChatFile[],
  { dryRun }: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  const source = {
    store: `chats ${path}`,
    name: path,
    fingerprint: digest(JSON.stringify(files.map(({ name, size, stamp }) => [name, size, stamp]))),
    size: sum(files.map(({ size }) => size)),
    records: readChats(files, context.notice),
  };
  return importRecords(context.graph, source, { ...context, dryRun });
}

/** Files of a folder, as one export. */
export function importChatsAmong(
  root: string,
  paths: string[],
  request: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  return withChatFiles(root, paths, (files) => importFiles(root, files, request, context));
}

async function run(
  { path, isFolder }: ImportInput,
  request: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  const [root, paths] = isFolder ? [path, await chatFilesIn(path)] : [dirname(path), [basename(path)]];
  return withChatFiles(root, paths, (files) => {
    if (files.every(({ problem }) => problem)) throw nothingRead(path, files);
    const inner = files.map((file) => ({ ...file, name: isFolder ? file.name : within(basename(path), file.name) }));
    return importFiles(path, inner, request, context);
  });
}

/** What was named on the command line is not named again. */
const within = (given: string, name = ""): string | undefined =>
  name === given ? undefined : name.startsWith(`${given}/`) ? name.slice(given.length + 1) : name;

function nothingRead(path: string, files: ChatFile[]): CairnError {
  const causes = files.map(({ name, problem }) => `${name}: ${problem}`);
  return new CairnError(files.some(({ damaged }) => damaged) ? "damaged_archive" : "invalid_input", {
    kind: "invalid",
    message: `Nothing was imported: ${causes.join("; ") || `${path} holds no conversations of ChatGPT or Claude`}.`,
    fix: files[0]?.fix ?? "Name the export's archive, its manifest, or the folder it was unpacked into.",
  });
}

/** The data exports of ChatGPT and Claude: the archives, their manifest, an unpacked folder, or the JSON. */
export const chatsImporter: Importer = {
  recognises(input) {
    const { path, head } = input;
    if (isZip(input)) return /\.zip$/i.test(path) || head.includes("conversations");
    const start = head.toString().trimStart();
    if (CONVERSATIONS.test(basename(path)) && start.startsWith("[")) return true;
    return (/^[[{]/.test(start) || /\.json$/i.test(path)) && (holdsChats(head) || isManifest(head));
  },
  claims: isPartOfExport,
  read: (open, { notice }) => readChats([{ read: () => unlessFileNeeded(open()) }], notice),
  run,
};
