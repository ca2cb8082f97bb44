import { randomUUID } from "node:crypto";
import { closeSync, createReadStream, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { CairnError } from "../../../../base/errors.ts";
import { changes, changesById } from "../../../../graph/journal.ts";
import type { View } from "../../../../graph/view.ts";
import { type Base, baseSchema } from "./base.ts";
import { STATE } from "./folder.ts";

/** A header, then a `Base` a line. */
export const MANIFEST = `${STATE}/manifest.jsonl`;
/** While an export runs: the hashes of the notes that it may have written. */
export const UNFINISHED = `${STATE}/unfinished`;

const headerSchema = z.object({
  cairnVault: z.literal(1),
  id: z.string(),
  project: z.string(),
  /** The id and time of the project's last change. A store that has that change is the one that the ids belong to. */
  change: z.tuple([z.int(), z.int()]).nullable(),
  /** Prints of the files that the folder held before the first export. They are not Cairn's to read. */
  strangers: z.array(z.string()),
});

export type ManifestHeader = z.output<typeof headerSchema>;

export async function headerFor(view: View, strangers: string[]): Promise<ManifestHeader> {
  const last = await changes(view).orderBy("id", "desc").limit(1).executeTakeFirst();
  return {
    cairnVault: 1,
    id: randomUUID(),
    project: view.project.name,
    change: last ? [last.id, last.at] : null,
    strangers,
  };
}

export async function isOwn(view: View, { change }: ManifestHeader): Promise<boolean> {
  return change === null || (await changesById(view, [change[0]]))[0]?.at === change[1];
}

async function* linesOf(root: string): AsyncGenerator<string> {
  const input = createReadStream(join(root, MANIFEST));
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } finally {
    input.destroy();
  }
}

function parse<T>(schema: z.ZodType<T>, text: string, root: string, line: number): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    throw new CairnError("damaged_vault", {
      kind: "invalid",
      message: `Nothing was done: line ${line} of ${join(root, MANIFEST)} is damaged, or from a newer Cairn.`,
      fix: `Restore it, or remove the ${STATE} folder: an import then only adds what is new.`,
      cause,
    });
  }
}

export async function readHeader(root: string): Promise<ManifestHeader | undefined> {
  if (!existsSync(join(root, MANIFEST))) return undefined;
  for await (const text of linesOf(root)) return parse(headerSchema, text.trim(), root, 1);
  return parse(headerSchema, "", root, 1);
}

/** Each base, with where its line lies. */
export async function* readBases(root: string): AsyncGenerator<{ base: Base; offset: number; length: number }> {
  let [offset, line, ending] = [0, 0, 1];
  for await (const text of linesOf(root)) {
    const length = Buffer.byteLength(text);
    // Git may have changed the line ends.
    if (++line === 1) ending = readAt(root, length, 1) === "\r" ? 2 : 1;
    else if (text !== "") yield { base: parse(baseSchema, text, root, line), offset, length };
    offset += length + ending;
  }
}

export function readAt(root: string, offset: number, length: number): string {
  const descriptor = openSync(join(root, MANIFEST), "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}
