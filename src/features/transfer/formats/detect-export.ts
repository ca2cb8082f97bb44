import { stat } from "node:fs/promises";
import { extname, sep } from "node:path";
import { invalid } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/paths.ts";
import type { ExportFormat } from "./format.ts";

export const DEFAULT_FORMAT = "cairn";

/** What a format's one file is. A format that writes a folder has none. */
export async function fileKindOf(
  formats: readonly ExportFormat[],
  name = DEFAULT_FORMAT,
): Promise<{ mediaType: string; extension: string } | undefined> {
  const exporter = await formats.find((format) => format.name === name)?.load();
  return exporter && "toStream" in exporter ? exporter : undefined;
}

/** Endings that promise no other format: none, JSON, or one that is no word, such as a date. */
const NEUTRAL_ENDING = /^(?:|json|ndjson|cairn|\d.*)$/;

/** The first format whose files end as this path does. The default is never written under a name that would mislead. */
export async function formatFor(formats: readonly ExportFormat[], path?: string): Promise<string> {
  if (path === undefined) return DEFAULT_FORMAT;
  const found = await stat(absolutePath(path)).catch(() => undefined);
  if (found?.isDirectory() || path.endsWith("/") || path.endsWith(sep))
    throw invalid(
      `Nothing was written: ${path} is a folder.`,
      "Add --format markdown for a vault, or name a new file.",
    );
  const extension = extname(path).slice(1).toLowerCase();
  if (NEUTRAL_ENDING.test(extension)) return DEFAULT_FORMAT;
  const names = formats.map(({ name }) => name);
  // Anki's holds only what is due, which nobody means by a name that ends in .txt.
  for (const format of names)
    if (format !== "anki" && (await fileKindOf(formats, format))?.extension === extension) return format;
  throw invalid(
    `Nothing was written: no format is one file that ends in .${extension}.`,
    `Choose one with --format: ${names.join(", ")}.`,
  );
}
