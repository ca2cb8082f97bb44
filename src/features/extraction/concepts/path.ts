import type { Concept, Level } from "../extractor.ts";

export const PATH_FORM = "theme > field > kind";

/** What any model that files elements is told. */
export const PATH_RULES = `A path is "${PATH_FORM}", broad to specific, each a singular noun of one or two words. Use few paths, each for all that it fits. Reuse the concepts in use, and keep to their language even if the text has another.`;

/** Elements, by index, that come under the same three concepts. */
export interface Filing {
  path: string;
  of: number[];
}

/** The concepts of a path. One that is too short lacks its field, and then its theme. */
export function conceptsOnPath(path: string): Omit<Concept, "element">[] {
  const parts = path.split(/-?>|[→›]/).map((part) => part.trim());
  const [low, high, medium] = [parts.pop(), parts.shift(), parts.shift()];
  const labels: [Level, string | undefined][] = [
    ["LOW", low],
    ["MEDIUM", medium],
    ["HIGH", high],
  ];
  return labels.flatMap(([level, concept]) => (concept && /[\p{L}\p{N}]/u.test(concept) ? { concept, level } : []));
}
