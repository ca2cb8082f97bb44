import type { OpContext } from "../../../../ops/define.ts";
import { followsOf, isWithin } from "../../follow/follows.ts";
import type { ImportSummary } from "../../import-summary.ts";
import { Files } from "../../notes/files.ts";
import type { ImportInput, ImportRequest } from "../format.ts";

/** Imports a file or folder that is no vault of Cairn's: Basic Memory's notes as entities, and all other text as sources. */
export async function importNotes(
  { path, isFolder }: ImportInput,
  request: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  const files = new Files(path, isFolder);
  const follows = isFolder ? await context.graph.read(followsOf) : [];
  // In a folder that is followed, a forgotten file comes back only when it is imported by name.
  const restores = follows.some((follow) => isWithin(files.path, follow.path)) ? "undone" : "sources";
  return files.readAll(context.graph, { ...context, ...request, restores });
}
