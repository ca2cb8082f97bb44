import { createReadStream, existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ZipFile } from "yauzl";
import { z } from "zod";
import { unwrap } from "../../../../ops/arguments.ts";
import { describeFile, fromFile, inputAt } from "../../import-file.ts";
import { entriesOf } from "../markdown/folder.ts";
import { type ChatFile, CONVERSATIONS, holdsChats, isManifest, isPartOfExport, isZip, unread } from "./layout.ts";

/** A name with a slash in it would lead out of the manifest's folder. */
const manifestSchema = z.object({
  data_files: z.array(z.object({ filename: z.string().regex(/^[^/\\.][^/\\]*$/), category: z.string().optional() })),
});

export async function chatFilesIn(root: string): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, problem } of entriesOf(root, "", () => true))
    if (!problem && (CONVERSATIONS.test(path) || isPartOfExport(await inputAt(join(root, path))))) paths.push(path);
  return paths;
}

/** Where the conversations that a manifest lists are, and which are not there. Its links are never followed or shown. */
export async function listedIn(root: string, path: string): Promise<{ paths: string[]; absent: ChatFile[] }> {
  const listed = manifestSchema.safeParse(unwrap((await readFile(join(root, path), "utf8")).trim())).data?.data_files;
  if (!listed)
    return {
      paths: [],
      absent: [unread(path, "it is not a manifest as Claude writes it", "Import the archives themselves.")],
    };
  const [paths, absent]: [string[], ChatFile[]] = [[], []];
  for (const { filename, category = "conversations" } of listed) {
    const archive = posix.join(posix.dirname(path), filename);
    // A browser may unpack what it downloads.
    const found = [archive, archive.replace(/\.zip$/i, "/conversations.json")].find((one) =>
      existsSync(join(root, one)),
    );
    if (category !== "conversations") {
      if (found)
        absent.push(
          unread(archive, "it is a part of Claude's export that holds no conversations", "Cairn reads only those."),
        );
    } else if (found) paths.push(found);
    else
      absent.push(
        unread(
          archive,
          "the manifest lists it, but it is not in the manifest's folder",
          "Download it there from its export_url in the manifest, and import again.",
        ),
      );
  }
  return { paths, absent };
}

/** The conversations in these files of a folder, in the archives among them, and in those that a manifest lists. */
export async function withChatFiles<T>(
  root: string,
  given: string[],
  use: (files: ChatFile[]) => Promise<T>,
): Promise<T> {
  const files = new Map<string | undefined, ChatFile>();
  const opened: ZipFile[] = [];
  // What a manifest says of an archive spares opening it.
  const paths = new Set(given.toSorted((a, b) => Number(/\.zip$/i.test(a)) - Number(/\.zip$/i.test(b))));
  const add = (found: ChatFile[]): void => {
    for (const file of found) files.set(file.name, file);
  };
  try {
    for (const name of paths) {
      if (files.has(name)) continue;
      const path = join(root, name);
      const input = await inputAt(path);
      if (isZip(input) || /\.zip$/i.test(name))
        add(await (await import("./archive.ts")).filesInArchive(path, name, opened));
      else if (isManifest(input.head) && !holdsChats(input.head)) {
        const listed = await listedIn(root, name);
        add(listed.absent);
        for (const archive of listed.paths) paths.add(archive);
      } else {
        const { size, fingerprint } = await describeFile(path);
        add([{ name, size, stamp: fingerprint, read: () => fromFile<Buffer>(path, () => createReadStream(path)) }]);
      }
    }
    return await use(
      [...files.values()].sort(({ name: a = "" }, { name: b = "" }) => a.localeCompare(b, "en", { numeric: true })),
    );
  } finally {
    for (const zip of opened) zip.close();
  }
}
