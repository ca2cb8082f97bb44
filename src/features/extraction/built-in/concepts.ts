import type { Concept, Element, Level } from "../extractor.ts";
import { FIELD_OF_PREDICATE, SAME_PREDICATE, TYPE_OF_NOUN, wordSet } from "./lexicon.ts";

const THEMES = wordSet("person organization place event project product");
const UNINFORMATIVE = /^(?:|entity|thing|unknown|other|kind|concept)$/;

const fieldOf = (predicate: string): string | undefined =>
  FIELD_OF_PREDICATE.get(SAME_PREDICATE.get(predicate) ?? predicate);

/** The words after the name, in each statement that starts with it. */
function saidOf({ name, context }: Element): string[][] {
  const said = context.filter((statement) => statement.startsWith(`${name} `));
  const rests = said.map((statement) => statement.slice(name.length + 1, name.length + 200).replace(/\.$/, ""));
  return rests.map((rest) => rest.toLowerCase().split(/[\s_]+/));
}

/** A theme from the element's type, fields from its predicates, and the kinds that it is said to be. */
export function conceptsOf(element: Element, index: number): Concept[] {
  const found = new Map<string, Level>();
  const add = (concept: string | undefined, level: Level): void => {
    if (concept && !UNINFORMATIVE.test(concept) && !found.has(concept)) found.set(concept, level);
  };
  if (element.role === "predicate") add(fieldOf(element.name), "MEDIUM");
  else {
    const type = element.type?.toLowerCase() ?? (element.role === "event" ? "event" : "");
    add(THEMES.has(type) ? type : TYPE_OF_NOUN.get(type), "HIGH");
    for (const words of saidOf(element)) {
      const [verb = "", second = ""] = words;
      add(fieldOf(`${verb}_${second}`) ?? fieldOf(verb), "MEDIUM");
      if (verb === "is" && /^an?$/.test(second) && words.length <= 5) add(words.slice(2).join(" "), "LOW");
    }
    add(type, "LOW");
  }
  return [...found].map(([concept, level]) => ({ element: index, concept, level, confidence: 0.7 }));
}
