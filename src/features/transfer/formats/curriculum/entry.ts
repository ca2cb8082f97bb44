/** What a row of a table or an item of JSON says, before any name in it has been looked up. */
export interface CurriculumEntry {
  line: number;
  /** A name or, if `refers`, also an id. */
  topic: string;
  /** It only gives a link, so its topic is defined elsewhere. */
  refers?: boolean;
  id?: string;
  description?: string;
  domain?: string;
  difficulty?: string;
  tags?: string[];
  /** A cell that has yet to be divided, or a list. Absent if the file does not say. */
  prerequisites?: string | string[];
  /** These three are of the links. The relation is `prerequisite` unless given. */
  relation?: string;
  reasoning?: string;
  strength?: string;
}

export interface Problem {
  line: number;
  problem: string;
}

export interface ParsedCurriculum {
  entries: CurriculumEntry[];
  problems: Problem[];
  /** The file gives links alone, so whatever it names is a topic. */
  linksOnly: boolean;
  /** Its heading promises one prerequisite to a cell. */
  singular?: boolean;
}

const NAMES = ["topic", "topicname", "topictitle", "concept", "conceptname", "name", "title", "label"];
const NEEDS = ["prerequisites", "prerequisite", "prereqs", "prereq", "requires", "dependson", "dependencies"];

/** Headings of columns and keys of objects, in the form that `TableKind` wants. */
export const HEADINGS = {
  topic: [...NAMES, "topics", "concepts", "lesson", "skill", "target", "targetconcept", "targetid", "to", "unit"],
  prerequisites: [
    ...NEEDS,
    ...["prerequisitetopics", "prerequisiteids", "priorknowledge", "requirements", "needs", "comesafter"],
    ...["sourceconcept", "sourceid", "source", "from"],
  ],
  id: ["id", "topicid", "conceptid", "nodeid", "code", "slug", "key", "no", "number"],
  description: ["description", "summary", "definition", "details", "objective", "learningobjective", "notes"],
  domain: ["domain", "subject", "subjectarea", "area", "course", "category", "strand", "unit", "module"],
  difficulty: ["difficulty", "difficultylevel"],
  tags: ["tags", "tag", "keywords", "labels"],
  relation: ["relation", "relationtype", "linktype", "relationship"],
  reasoning: ["reason", "reasoning", "why"],
  strength: ["strength"],
};
export type CurriculumColumn = keyof typeof HEADINGS;

/** Headings that only a curriculum has. */
export const TELLING = { topic: NAMES.slice(0, 5), prerequisites: NEEDS };

/** `source` and `from` are a link's start only beside `target` or `to`. Elsewhere they cite a book. */
export function isCitation(prerequisites: string | undefined, topic: string | undefined): boolean {
  return /^(?:source|from)/.test(prerequisites ?? "") && !/^(?:target|to$)/.test(topic ?? "");
}

/** What people write in a cell that has nothing to say. */
export const NOTHING = /^\s*(?:[-–—]*|n\/a|na|\(?none\)?|null|nothing)\s*$/i;

/** A file that lists every topic has a first one, which needs nothing. */
export function areLinks(entries: CurriculumEntry[]): boolean {
  return entries.every(
    ({ id, description, difficulty, tags, prerequisites }) =>
      !(id ?? description ?? difficulty ?? tags?.[0]) &&
      typeof prerequisites === "string" &&
      !NOTHING.test(prerequisites),
  );
}

export function tagsIn(cell: string): string[] {
  return cell.split(/[;|\n]/.test(cell) ? /[;|\n]/ : ",").flatMap((tag) => tag.trim() || []);
}
