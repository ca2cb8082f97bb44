import type { RowKind } from "./reply.ts";

const INES = "Ines Varga|person";
const BAKERY = "Kestrel Bakery|organisation";
const OPENING = "Opening of Kestrel's second shop|event";

const SENTENCES: Record<string, [RowKind, ...string[]][]> = {
  "Ines Varga owns Kestrel Bakery and is proud of its 12 bakers.": [
    ["ENTITY_ENTITY", INES, "owns", BAKERY],
    ["STATEMENT", BAKERY, "Employs 12 bakers"],
    ["EMOTIONAL_CONTEXT", INES, "proud_of", "Kestrel's bakers|group"],
  ],
  "Yesterday she opened a second shop, which set off a price war.": [
    ["ENTITY_EVENT", INES, "led", OPENING, "2011-05-16"],
    ["EVENT_EVENT", OPENING, "causes", "Bakery price war|event"],
  ],
};

/** Small models follow an example where they do not follow rules. One that copies it fails the check of quotes. */
export function exampleOf(kinds: readonly RowKind[]): string {
  const quotes = Object.entries(SENTENCES)
    .map(([quote, rows]) => ({ quote, confidence: 0.9, facts: rows.filter(([kind]) => kinds.includes(kind)) }))
    .filter(({ facts }) => facts.length > 0);
  return `Example, for a passage dated 2011-05-17: ${JSON.stringify({ quotes })}`;
}
