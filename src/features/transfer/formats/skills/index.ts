import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Importer } from "../format.ts";
import { SKILL_FILE } from "./layout.ts";

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

const isSkill = (folder: string): boolean => namesIn(folder).includes(SKILL_FILE);
const holdsSkills = (folder: string): boolean =>
  namesIn(folder).some((name) => !name.startsWith(".") && isSkill(join(folder, name)));

export const skillsImporter: Importer = {
  /** A vault is never one, even if a note of it is called SKILL. */
  recognises({ path, isFolder }) {
    if (!isFolder) return basename(path) === SKILL_FILE;
    return !namesIn(path).includes(".cairn") && (isSkill(path) || [path, join(path, "skills")].some(holdsSkills));
  },

  run: async ({ path, isFolder }, { dryRun }, context) =>
    (await import("./import.ts")).importSkillFolders(isFolder ? path : dirname(path), dryRun, context),
};
