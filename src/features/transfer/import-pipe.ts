import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Draft, newDraft } from "../../base/drafts.ts";
import { CairnError, unwritable } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";

const STDIN = "-";

/** A draft in the temporary folder, for a copy of what is imported. */
export function inputDraft(): Draft {
  try {
    return newDraft(join(tmpdir(), "cairn-import"));
  } catch (cause) {
    return failed(cause);
  }
}

function failed(cause: unknown): never {
  throw unwritable(`a copy of the input in ${tmpdir()}`, cause);
}

/** Gives `use` a path that can be read many times, as telling a format and checking it take. A pipe is copied for that. */
export async function asFile<T>(given: string, use: (path: string) => Promise<T>): Promise<T> {
  const path = absolutePath(given);
  if (given !== STDIN && !(await stat(path).catch(() => undefined))?.isFIFO()) return use(path);
  const draft = inputDraft();
  // Markdown names a source by its folder and file, which must be the same each time.
  const copy = join(draft.path, "pipe", "input");
  try {
    await mkdir(dirname(copy), { recursive: true }).catch(failed);
    await pipeline(given === STDIN ? process.stdin : createReadStream(path), createWriteStream(copy)).catch(failed);
    return await use(copy);
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    const { code, kind, message, fix, details, cause } = error;
    throw new CairnError(code, { kind, message: message.replaceAll(copy, "the piped input"), fix, details, cause });
  } finally {
    draft.discard();
  }
}
