import type { Importer, ImportFormat } from "../format.ts";
import { isVault } from "../markdown/index.ts";

/** Any folder but a vault, which is one thing. */
export const folderImporter = (formats: readonly ImportFormat[]): Importer => ({
  recognises: async ({ path, isFolder }) => isFolder && !(await isVault(path)),
  run: async (input, request, context) => (await import("./import.ts")).importFolder(input, request, context, formats),
});
