import { existsSync } from "node:fs";
import { type Adoption, adoptPart, importCommand, reserve, type StorePart } from "../../../features/transfer/adopt.ts";
import { isText } from "../../../features/transfer/formats/detect-import.ts";
import { describeFile, importFile, streamImporter } from "../../../features/transfer/import-file.ts";
import { readMemory } from "./read.ts";

/** For a store that is one file in the memory server's format, and may not exist yet. */
export function adoptFile(key: string, path: string): Adoption {
  return async (graph, log, signal) => {
    if (!existsSync(path)) return reserve(graph, key);
    const part: StorePart = {
      key,
      keyByHand: path,
      fingerprint: (await describeFile(path)).fingerprint,
      name: path,
      command: importCommand(path, graph.scope.project),
      import: (into, options) => importFile(into, path, { ...options, read: readMemory }),
    };
    await adoptPart(graph, part, log, signal);
  };
}

export const memoryImporter = streamImporter(isText, readMemory);
