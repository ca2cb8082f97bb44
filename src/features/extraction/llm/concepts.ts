import { z } from "zod";
import { groupBy } from "../../../base/lists.ts";
import { squeeze } from "../../../base/text.ts";
import type { Question } from "../../../models/models.ts";
import { type Filing, PATH_FORM, PATH_RULES } from "../concepts/path.ts";
import { type ConceptsInUse, type Element, LEVELS } from "../extractor.ts";
import { fenced, ONLY_DATA } from "./fence.ts";
import { position, words } from "./fields.ts";

// No sample concept is shown: a small model copies it, and no quote could catch that.
const INSTRUCTIONS = `File the numbered elements under concepts. ${PATH_RULES}
${ONLY_DATA}
Reply with JSON alone: {"concepts":[{"path":"${PATH_FORM}","of":[1,2]}]}`;

const NO_TYPE = /^(?:|entity|thing|unknown|other)$/i;
const cell = (text: string): string => squeeze(text.replaceAll("|", "/"));

/** One line a type: "person: 1 Ines | 3 Oskar". A statement is shown only where no type gives the sense. */
function listed(elements: Element[]): string {
  const cells = elements.map(({ name, role, type = "", context: [statement] }, index) => {
    const untyped = NO_TYPE.test(type);
    const sense = untyped && role === "entity" && statement ? ` (as in: ${statement})` : "";
    return { heading: cell(untyped ? role : type), text: cell(`${index + 1} ${name}${sense}`) };
  });
  return [...groupBy(cells, ({ heading }) => heading)]
    .map(([heading, own]) => `${heading}: ${own.map(({ text }) => text).join(" | ")}`)
    .join("\n");
}

export function conceptsQuestion(elements: Element[], inUse?: ConceptsInUse): Question<Filing> {
  const used = LEVELS.flatMap((level, at) =>
    inUse?.[level].length ? `${PATH_FORM.split(" > ")[at]}: ${inUse[level].join(", ")}` : [],
  );
  return {
    instructions: INSTRUCTIONS,
    input: [...(used.length > 0 ? [fenced("in-use", used.join("\n"))] : []), fenced("elements", listed(elements))].join(
      "\n",
    ),
    list: "concepts",
    most: elements.length * LEVELS.length,
    asked: z.object({ path: z.string(), of: z.array(z.number()) }),
    accepted: z.object({ path: words, of: z.preprocess((given) => [given].flat(), z.array(position.catch(-1))) }),
  };
}
