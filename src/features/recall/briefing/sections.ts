import { z } from "zod";
import { localDay } from "../../../base/time.ts";
import { STANDINGS } from "../../../graph/schema.ts";
import { itemText, type Line } from "../../../knowledge/frame.ts";
import { type FramedPassage, framedFact, framedPassage } from "../../../knowledge/frame-lines.ts";
import { resultSchema } from "../presentation/results.ts";

interface Section {
  heading: string;
  /** Of the budget, the most that it takes before later sections have had theirs. With none, it is given whole. */
  share?: number;
  /** It never takes more, even if room is left. */
  capped?: boolean;
  /** What its heading or its nature says already. */
  standing?: (typeof STANDINGS)[number];
  /** The longest text, in bytes, if not the usual. */
  longest?: number;
}

/** In order, by the `why` of their results. */
export const SECTIONS = {
  pinned: { heading: "Pinned by the owner", standing: "pinned", longest: 3000 },
  "kept rule": { heading: "Rules that the owner kept", standing: "kept", longest: 3000 },
  "unreviewed rule": { heading: "Unreviewed rules: not confirmed by the owner", share: 0.4, capped: true },
  user: { heading: "The user", share: 0.15 },
  "hand-off": { heading: "Hand-off", share: 1, longest: 1200 },
  "last chat": { heading: "How the last stored chat ended", share: 0.2, longest: 250 },
  "open task": { heading: "Open tasks", share: 0.2 },
  upcoming: { heading: "Coming up", share: 0.1 },
  kept: { heading: "Kept by the owner", share: 0.25, standing: "kept" },
  recent: { heading: "Recent", share: 1 },
  document: { heading: "How the newest documents begin", share: 1, longest: 300 },
} satisfies Record<string, Section>;

export type SectionName = keyof typeof SECTIONS;
export const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];
export const sectionOf = (why: string): Section | undefined => SECTIONS[why as SectionName];

/** A result, with what only a briefing says of it. */
export const briefedSchema = resultSchema.extend({
  standing: z.enum(STANDINGS).optional().describe("In a briefing, if the owner kept or pinned it"),
  writer: z.string().optional().describe("In a briefing, of the hand-off"),
  tags: z.array(z.string()).optional().describe("In a briefing, those of a task"),
  overdue: z.boolean().optional(),
});
export type Briefed = z.output<typeof briefedSchema> & Pick<FramedPassage, "stored">;

/** A result that has no section of its own was brought by the one after it, which it may outdate. */
export function linesOf(results: readonly Briefed[]): Line[] {
  return results.map((result, at) => {
    const section = sectionOf(results.find(({ why }, other) => other >= at && sectionOf(why))?.why ?? "");
    return { ...lineOf(result, section), section: section?.heading };
  });
}

function lineOf(result: Briefed, section?: Section): Line {
  const { id, kind, text, about = "", date, standing = "unreviewed", writer, learnedAt, overdue, why } = result;
  const longest = section?.longest && Math.ceil((section.longest * text.length) / Buffer.byteLength(text));
  if (kind === "passage") return framedPassage(result, { longest });
  if (kind === "entity") {
    const notes = [overdue && "overdue", result.project && `project ${result.project}`];
    return { key: `${id}\n${text}`, text: itemText(id, notes, text) };
  }
  // Under the owner's heading, what an agent wrote must not pass for the owner's word.
  const isStranger = standing === "unreviewed" && section?.standing !== undefined;
  const notes = [isStranger && standing, overdue && "overdue", writer && `by ${writer} ${localDay(learnedAt)}`];
  const fact = { ...result, about, validFrom: date, standing };
  const shown = {
    ...fact,
    standing: standing === section?.standing || why === "unreviewed rule" ? undefined : standing,
    rule: why.endsWith(" rule") ? undefined : result.rule,
    validFrom: why === "hand-off" ? undefined : date,
  };
  return { key: framedFact(fact).key, text: framedFact(shown, { notes, longest }).text };
}
