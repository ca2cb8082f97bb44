import { randomUUID } from "node:crypto";
import { CairnError } from "../../../../base/errors.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { Keyring } from "../../../skills/index.ts";
import { importRecords } from "../../import-records.ts";
import type { ImportSummary } from "../../import-summary.ts";
import type { FolderEntry } from "../markdown/folder.ts";
import { readSkillFolders } from "./read-folder.ts";
import { SkillStore } from "./store.ts";

/** With `entries`, the rest of the folder is not looked at. */
export async function importSkillFolders(
  root: string,
  dryRun: boolean,
  context: OpContext,
  entries?: FolderEntry[],
): Promise<ImportSummary> {
  const folders = readSkillFolders(root, entries);
  const { store } = new SkillStore({ ...context, dryRun, key: new Keyring(context.runtime) });
  // Links need to know what became of their ends, so an interrupted import reads all again, within the same change.
  const source = { ...folders, store: `skills ${root}`, fingerprint: randomUUID(), name: root, storeBatch: store };
  return importRecords(context.graph, source, { ...context, dryRun }).catch((error: unknown) => {
    if (!(error instanceof CairnError && error.code === "unsupported_format")) throw error;
    throw new CairnError(error.code, {
      kind: "invalid",
      message: error.message.replace("memory records", "skill that can be read"),
      fix: "A skill is a folder with a SKILL.md, whose YAML front matter has a name and a description.",
    });
  });
}
