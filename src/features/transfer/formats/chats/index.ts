import { basename, join } from "node:path";
import { invalid } from "../../../../base/errors.ts";
import { sum } from "../../../../base/lists.ts";
import { digest } from "../../../../base/text.ts";
import { inputAt } from "../../import-file.ts";
import { importRecords } from "../../import-records.ts";
import type { Importer, ImportInput } from "../format.ts";
import { CONVERSATIONS, isZip, namesInFolder, withChatFiles } from "./files.ts";
import { readChats } from "./read.ts";

function holdsChats({ path, head }: ImportInput): boolean {
  const start = head.toString().trimStart();
  if (CONVERSATIONS.test(basename(path)) && start.startsWith("[")) return true;
  if (!/^[[{]/.test(start) && !/\.json$/i.test(path)) return false;
  return (
    /"chat_messages"\s*:\s*\[/.test(start) || (/"mapping"\s*:\s*\{/.test(start) && /"create_time"\s*:/.test(start))
  );
}

/** An archive is read from its end, which a stream does not allow. */
async function* unlessZip(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const head of chunks) {
    if (isFirst && isZip({ head })) {
      throw invalid(
        "Nothing was imported: an archive cannot be imported in the background.",
        "Leave out --background, or unpack it and import its conversations.json.",
      );
    }
    isFirst = false;
    yield head;
  }
}

/** The data exports of ChatGPT and Claude: the archive, its unpacked folder, or the JSON. */
export const chatsImporter: Importer = {
  async recognises(input) {
    if (isZip(input)) return /\.zip$/i.test(input.path) || input.head.includes("conversations");
    if (!input.isFolder) return holdsChats(input);
    const [first] = await namesInFolder(input.path);
    // A folder of notes may have a file of that name for another purpose.
    return first !== undefined && holdsChats({ ...(await inputAt(join(input.path, first))), path: "" });
  },

  read: (open, { notice }) => readChats([{ read: () => unlessZip(open()) }], notice),

  run: (input, { dryRun }, context) =>
    withChatFiles(input, (files) => {
      const source = {
        store: input.path,
        name: input.path,
        fingerprint: digest(JSON.stringify(files.map(({ name, size, stamp }) => [name, size, stamp]))),
        size: sum(files.map(({ size }) => size)),
        records: readChats(files, context.notice),
      };
      return importRecords(context.graph, source, { ...context, dryRun });
    }),
};
