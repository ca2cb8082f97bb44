import { LIMITS } from "../../../../base/limits.ts";
import { tryParseTime } from "../../../../base/time.ts";
import { inInstalments } from "../../../../knowledge/sources/prepare.ts";
import { BATCH_BYTES } from "../../import-lines.ts";
import type { SourceRecord } from "../../import-record.ts";
import { type FrontMatter, textOf } from "./document.ts";
import { stemOf } from "./file-names.ts";

/** A file's text as a source, named by its folder and path, so that two folders' README.md stay apart. */
export function sourceOf(folder: string, path: string, text: string, front: FrontMatter = {}): SourceRecord {
  return {
    kind: "source",
    source: `${folder}/${path}`.normalize("NFC"),
    title: textOf(front.title) ?? stemOf(path),
    date: [front.date, front.created].map(textOf).find((date) => date && tryParseTime(date) !== undefined),
    text,
  };
}

/** A text that no request could hold is stored in instalments, so that no batch keeps other writers waiting long. */
export async function* instalmentsOf(
  source: SourceRecord,
  redact: (text: string) => string,
): AsyncGenerator<SourceRecord> {
  const { text = "" } = source;
  if (Buffer.byteLength(text) <= LIMITS.request.most) return yield source;
  // Redacted whole, since a cut could divide a key.
  for await (const part of inInstalments(source.source, redact(text), BATCH_BYTES))
    yield { ...source, ...part, again: part.instalment?.from !== 0 };
}

/** Whether there is more than headings and rules. */
export function hasWords(prose: string): boolean {
  return /[\p{L}\p{N}]/u.test(prose.replace(/^#{1,6} .*/gm, ""));
}
