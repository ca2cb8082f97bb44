import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Importer } from "../format.ts";
import { splitFrontMatter } from "../markdown/document.ts";
import { attempt, isMarkdown, readText } from "../markdown/folder.ts";
import { SKILL_FILE } from "./layout.ts";

/** A SKILL.md among other notes is one of them, unless it is written as a skill. */
export function isSkill(folder: string): boolean {
  const names = readdirSync(folder);
  if (!names.includes(SKILL_FILE)) return false;
  if (names.filter(isMarkdown).length === 1) return true;
  const text = attempt(() => readText(folder, SKILL_FILE));
  return typeof text !== "string" || /^(?:name|description) *:/m.test(splitFrontMatter(text).yaml ?? "");
}

export const skillsImporter: Importer = {
  recognises: ({ path, isFolder }) => !isFolder && basename(path) === SKILL_FILE,

  run: async ({ path, isFolder }, { dryRun }, context) =>
    (await import("./import.ts")).importSkillFolders(isFolder ? path : dirname(path), dryRun, context),
};
