import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { unreadable } from "../../../../base/errors.ts";
import type { Exporter, Importer } from "../format.ts";
import { attempt, entriesOf, isMarkdown, isText, readText, STATE } from "./folder.ts";

const SAMPLE = 50;

export const markdownExporter: Exporter = {
  toFolder: async (path, context) => (await import("./export-vault.ts")).exportVault(path, context),
};

export const markdownImporter: Importer = {
  recognises({ path, isFolder, head }) {
    // The memory server's file is sometimes saved as .txt.
    if (!isFolder) return isMarkdown(path) || (isText(path) && !/^\s*\{\s*"/.test(head.toString("utf8", 0, 100)));
    return reading(path, () => existsSync(join(path, STATE)) || !textFiles(path).next().done);
  },

  async run(input, request, context) {
    if (input.isFolder && (await isVault(input.path)))
      return (await import("./import-vault.ts")).importVault(input.path, request, context);
    return (await import("./import-notes.ts")).importNotes(input, request, context);
  },
};

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

function* textFiles(root: string): Generator<string> {
  for (const { path, problem } of entriesOf(root)) if (!problem) yield path;
}

/** A copy may have lost its hidden folder, and is then known by its notes. */
export async function isVault(root: string): Promise<boolean> {
  if (existsSync(join(root, STATE))) return true;
  const { idIn } = await import("./note.ts");
  const sample = reading(root, () => readdirSync(root, { withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() && !entry.name.startsWith(".") && isText(entry.name) ? entry.name : []))
    .sort()
    .slice(0, SAMPLE);
  return (
    sample.filter((path) => typeof attempt(() => idIn(readText(root, path))) === "string").length > sample.length / 2
  );
}
