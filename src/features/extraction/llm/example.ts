import type { TripleType } from "../extractor.ts";

const OWNING = "Ines Varga owns Kestrel Bakery.";
const OPENING = "Yesterday she opened a second shop, so the queues got shorter.";
const FEELING = "She is proud of her staff.";
const INES = ["Ines Varga", "person"];
const OPENED = ["Ines Varga opened a second shop", "event"];

const TRIPLES: Record<TripleType, { quote: string; from: string[]; predicate: string; to: string[]; on?: string }> = {
  ENTITY_ENTITY: { quote: OWNING, from: INES, predicate: "owns", to: ["Kestrel Bakery", "organisation"] },
  ENTITY_EVENT: { quote: OPENING, from: INES, predicate: "carried_out", to: OPENED, on: "2011-05-16" },
  EVENT_EVENT: {
    quote: OPENING,
    from: OPENED,
    predicate: "causes",
    to: ["The queues at Kestrel Bakery got shorter", "event"],
  },
  EMOTIONAL_CONTEXT: { quote: FEELING, from: INES, predicate: "proud_of", to: ["Ines Varga's staff", "group"] },
};

/** Small models follow an example where they do not follow rules. One that copies it fails the check of quotes. */
export function exampleOf(types: readonly TripleType[]): string {
  const triples = types.map((type) => {
    const { quote, from, predicate, to, on = null } = TRIPLES[type];
    const ends = { subject: from[0], subject_type: from[1], predicate, object: to[0], object_type: to[1] };
    return { quote, type, ...ends, valid_from: on, valid_until: null, confidence: 0.9 };
  });
  return `An example passage, dated 2011-05-17: ${OWNING} ${OPENING} ${FEELING}\nIts reply: ${JSON.stringify({ triples })}`;
}
