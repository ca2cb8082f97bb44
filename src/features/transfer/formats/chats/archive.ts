import crc32 from "crc-32";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { messageOf } from "../../../../base/errors.ts";
import { LIMITS } from "../../../../base/limits.ts";
import { fromFile, HEAD_BYTES } from "../../import-file.ts";
import { type ChatFile, CONVERSATIONS, holdsChats, unread } from "./layout.ts";

/** OpenAI's privacy portal wraps the usual export in another archive. */
const INNER_ARCHIVE = /(?:^|\/)conversations[^/]*\.zip$/i;
/** Conversations pack to about a tenth of their size. */
const MOST_GROWTH = 100;
const UNPACK = "Unpack it with another program, and import the folder.";

const damaged = (name: string, cause: unknown): ChatFile =>
  unread(
    name,
    `it is cut off or damaged (${messageOf(cause).replace(/\.$/, "")})`,
    "Download it again. If another program can unpack it, import the unpacked folder.",
    true,
  );

/** The conversations in an archive, which joins `opened`. Nothing is unpacked to disk, and only JSON files are read. */
export async function filesInArchive(path: string, name: string, opened: ZipFile[]): Promise<ChatFile[]> {
  const entries: Entry[] = [];
  let zip: ZipFile;
  try {
    zip = await yauzl.openPromise(path, { autoClose: false });
    opened.push(zip);
    for await (const entry of zip.eachEntry())
      if (!/(?:^|\/)(?:\.[^/]|__MACOSX)/.test(entry.fileName)) entries.push(entry);
  } catch (cause) {
    return [damaged(name, cause)];
  }
  // Without the vendor's own files, it may hold a file for each conversation.
  const usual = entries.filter(({ fileName }) => CONVERSATIONS.test(fileName));
  const candidates = usual.length > 0 ? usual : entries.filter(({ fileName }) => /\.json$/i.test(fileName));
  const files: ChatFile[] = [];
  let room = Math.max(LIMITS.file.most, MOST_GROWTH * zip.fileSize);
  for (const entry of candidates) {
    const [inner, size] = [`${name}/${entry.fileName}`, entry.uncompressedSize];
    const open = (): Promise<AsyncIterable<Buffer>> => zip.openReadStreamPromise(entry);
    if (entry.isEncrypted()) files.push(unread(inner, "it is encrypted", UNPACK));
    else if (size > room) {
      const limit = `${LIMITS.file.most / 2 ** 20} MB, or ${MOST_GROWTH} times the archive's size if that is more`;
      files.push(unread(inner, `it unpacks past the limit of ${limit}`, UNPACK));
    } else {
      room -= size;
      try {
        const head = await verifiedHead(await open(), entry);
        if (usual.length > 0 || holdsChats(head))
          files.push({ name: inner, size, stamp: String(entry.crc32), read: () => fromFile(path, open) });
      } catch (cause) {
        files.push(damaged(inner, cause));
      }
    }
  }
  if (files.length > 0) return files;
  const wrapped = entries.find(({ fileName }) => INNER_ARCHIVE.test(fileName))?.fileName;
  const fix = `Unpack it, and import ${wrapped ?? "the file or folder inside it"}.`;
  return [unread(name, "it holds no conversations of ChatGPT or Claude", fix)];
}

/** Reads to the end, since damage that still unpacks shows only in the checksum. */
async function verifiedHead(chunks: AsyncIterable<Buffer>, entry: Entry): Promise<Buffer> {
  let [head, checksum] = [Buffer.alloc(0), 0];
  for await (const chunk of chunks) {
    if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk]);
    checksum = crc32.buf(chunk, checksum);
  }
  if (checksum >>> 0 !== entry.crc32) throw new Error("its checksum is wrong");
  return head;
}
