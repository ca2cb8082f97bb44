import { z } from "zod";
import { foldAccents, head } from "../../../../base/text.ts";
import { extrasOf, type SkillNode } from "../../../skills/index.ts";
import type { Fields } from "./records.ts";

/** The optional fields of the Agent Skills specification. Validators refuse any other. */
const OPTIONAL = {
  license: z.string(),
  compatibility: z.string().min(1).max(500),
  metadata: z.record(z.string(), z.string()),
  "allowed-tools": z.string(),
};

/** A name that the specification allows, that Windows allows a folder, and that is not yet taken. It then is. */
export function takeSlug(name: string, taken: Set<string>): string {
  const words = foldAccents(name)
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["skill"];
  const plain = words.join("-").replace(/^(con|prn|aux|nul|com\d|lpt\d)$/, "$1-skill");
  for (let n = 1; ; n++) {
    const suffix = n === 1 ? "" : `-${n}`;
    const slug = plain.slice(0, 64 - suffix.length).replace(/-$/, "") + suffix;
    if (taken.has(slug)) continue;
    taken.add(slug);
    return slug;
  }
}

export function frontMatterOf(skill: SkillNode, slug: string): Fields {
  const extras = extrasOf(skill);
  const optional = Object.entries(OPTIONAL).filter(([key, type]) => type.safeParse(extras[key]).success);
  return {
    name: slug,
    description: head(skill.description.trim() || skill.name, 1024),
    ...Object.fromEntries(optional.map(([key]) => [key, extras[key]])),
  };
}
