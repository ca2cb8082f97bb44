import { existsSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST, UNFINISHED } from "../markdown/manifest.ts";
import { isSkill } from "../skills/index.ts";
import { SKILL_FILE } from "../skills/layout.ts";

/** The format of a folder that is one thing, with all that is under it. */
export function kindOfFolder(folder: string): "vault" | "skills" | undefined {
  if ([MANIFEST, UNFINISHED].some((file) => existsSync(join(folder, file)))) return "vault";
  return existsSync(join(folder, SKILL_FILE)) && isSkill(folder) ? "skills" : undefined;
}
