import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { CairnError, invalid, messageOf, unreadable } from "../../../../base/errors.ts";
import { describeFile, fromFile } from "../../import-file.ts";
import { explained } from "../../streams.ts";
import type { ImportInput } from "../format.ts";

/** One JSON file of conversations. */
export interface ChatFile {
  /** Within an archive or a folder. */
  name?: string;
  size: number;
  /** Changes when the content does. */
  stamp: string;
  read(): AsyncIterable<Buffer>;
}

/** A large export is split into conversations-000.json and so on. */
export const CONVERSATIONS = /(?:^|\/)conversations(?:[-_]\d+)?\.json$/i;
/** OpenAI's privacy portal wraps the usual export in another archive. */
const INNER_ARCHIVE = /(?:^|\/)conversations[^/]*\.zip$/i;

export const isZip = ({ head }: Pick<ImportInput, "head">): boolean =>
  head.subarray(0, 4).equals(Buffer.from("PK\x03\x04"));

const inOrder = (files: ChatFile[]): ChatFile[] =>
  files.sort(({ name: a = "" }, { name: b = "" }) => a.localeCompare(b, "en", { numeric: true }));

async function onDisk(path: string, name?: string): Promise<ChatFile> {
  const { size, fingerprint } = await describeFile(path);
  return { name, size, stamp: fingerprint, read: () => fromFile<Buffer>(path, () => createReadStream(path)) };
}

export async function namesInFolder(path: string): Promise<string[]> {
  const names = await readdir(path).catch((cause: unknown) => Promise.reject(unreadable(path, cause)));
  return names.filter((name) => CONVERSATIONS.test(name));
}

function noConversations(path: string, fix: string): CairnError {
  return invalid(
    `Nothing was imported: ${path} holds no conversations.json, as an export of ChatGPT or Claude does.`,
    fix,
  );
}

async function filesInFolder(path: string): Promise<ChatFile[]> {
  const names = await namesInFolder(path);
  if (names.length === 0) throw noConversations(path, "Name the export's archive, or the folder it was unpacked into.");
  return inOrder(await Promise.all(names.map((name) => onDisk(join(path, name), name))));
}

/** Nothing is unpacked, and of an archive's images and other files only the names are read. */
export async function withChatFiles<T>(input: ImportInput, use: (files: ChatFile[]) => Promise<T>): Promise<T> {
  const { path } = input;
  if (!isZip(input)) return use(input.isFolder ? await filesInFolder(path) : [await onDisk(path)]);

  function damaged(cause: unknown): never {
    throw new CairnError("damaged_archive", {
      kind: "invalid",
      message: `${path} is cut off or damaged: ${messageOf(cause)}`,
      fix: "Download the export again. If another program can unpack it, import the unpacked folder.",
      cause,
    });
  }
  const { default: yauzl } = await import("yauzl");
  const zip = await yauzl.openPromise(path, { autoClose: false }).catch(damaged);
  try {
    const files: ChatFile[] = [];
    let inner: string | undefined;
    try {
      for await (const entry of zip.eachEntry()) {
        if (INNER_ARCHIVE.test(entry.fileName)) inner ??= entry.fileName;
        if (!CONVERSATIONS.test(entry.fileName)) continue;
        const read = (): AsyncIterable<Buffer> => explained(() => zip.openReadStreamPromise(entry), damaged);
        files.push({ name: entry.fileName, size: entry.uncompressedSize, stamp: String(entry.crc32), read });
      }
    } catch (cause) {
      damaged(cause);
    }
    if (files.length > 0) return await use(inOrder(files));
    throw noConversations(path, `Unpack it, and import ${inner ?? "the file or folder inside it"}.`);
  } finally {
    zip.close();
  }
}
