import { z } from "zod";
import { sum } from "../../../base/lists.ts";
import type { Question } from "../../../models/models.ts";
import { type Chunk, type KnownNames, TRIPLE_TYPES, type Triple, type TripleType } from "../extractor.ts";
import { exampleOf } from "./example.ts";
import { fenced, jsonLines, ONLY_DATA } from "./fence.ts";
import { confidence, oneOf, optionalWords, words } from "./fields.ts";

/** No text is denser than a list of short names. */
const BYTES_PER_TRIPLE = 8;

const MEANINGS: Record<TripleType, string> = {
  ENTITY_ENTITY:
    "how a specific person, place, organisation or thing stands to another, as in works_at, lives_in or owns.",
  ENTITY_EVENT:
    "who or what took part in an event. The subject is the participant, the predicate is the part played, and the object is the event.",
  EVENT_EVENT:
    "how two events are tied by order, cause or condition. Both ends are events, and the predicate is before, after, at_the_same_time_as, causes or depends_on.",
  EMOTIONAL_CONTEXT:
    "a feeling that the text states. The subject is who feels it, the predicate is the feeling, as in worried_about, and the object is what it is about.",
};

function instructionsFor(types: readonly TripleType[]): string {
  return `You draw facts from passages of text for a knowledge graph. A fact is a triple: subject, predicate, object.
${ONLY_DATA}

Find triples of ${types.length > 1 ? "these types" : "this type only"}:
${types.map((type) => `- ${type}: ${MEANINGS[type]}`).join("\n")}

Rules:
- Take only what a passage states as true. Leave out greetings, questions, orders, guesses, what is denied or only imagined, and anything you know from elsewhere.
- quote: the words that state the fact, copied letter for letter from one passage, usually one sentence. A fact whose quote is not there is thrown away.
- subject, object: full names, never pronouns. "I" is the passage's speaker, or User if it has none. Word an event as a short sentence that can be understood alone, the same way each time.
- Keep the language of the source in names and events. Do not translate.
- If something is among the known entities, use that name and type exactly. A similar name may be another thing.
- subject_type, object_type: one lower-case word, such as person, organisation, place, product or event.
- predicate: a short verb phrase in lower_snake_case. Use a known predicate if one means the same.
- valid_from, valid_until: when the fact began and stopped holding, as YYYY-MM-DD, YYYY-MM or YYYY; null unless the passage says. An event's date is its valid_from, and it has no valid_until. The passage's date is the reference date: count "yesterday" or "last year" from it, never from today.
- confidence: from 0 to 1, how plainly the passage states it.

Reply with JSON alone, and give each fact once. Most texts lack some types: never make up a triple to fill one. If there is nothing to take, the list is empty.

${exampleOf(types)}`;
}

export function triplesQuestion(types: readonly TripleType[], chunk: Chunk, known: KnownNames): Question<Triple> {
  const input = [
    known.entities.length > 0 && fenced("known-entities", jsonLines(known.entities)),
    known.predicates.length > 0 && fenced("known-predicates", JSON.stringify(known.predicates)),
    chunk.title && fenced("title", chunk.title),
    ...chunk.passages.map(({ text, speaker, date }) => fenced("passage", text, { speaker, date: withWeekday(date) })),
  ];
  return {
    instructions: instructionsFor(types),
    input: input.filter(Boolean).join("\n\n"),
    list: "triples",
    most: 2 + Math.ceil(sum(chunk.passages.map(({ text }) => Buffer.byteLength(text))) / BYTES_PER_TRIPLE),
    // The quote comes first, so that the model writes the fact with its evidence before it.
    asked: z.object({
      quote: z.string(),
      type: z.enum(types),
      subject: z.string(),
      subject_type: z.string(),
      predicate: z.string(),
      object: z.string(),
      object_type: z.string(),
      valid_from: z.string().nullable(),
      valid_until: z.string().nullable(),
      confidence: z.number(),
    }),
    accepted: z
      .object({
        // A fact without one goes on to the check of quotes, which counts it.
        quote: words.catch(""),
        type: oneOf(TRIPLE_TYPES).catch(types[0] ?? "ENTITY_ENTITY"),
        subject: words,
        subject_type: optionalWords,
        predicate: words.transform(snakeCase),
        object: words,
        object_type: optionalWords,
        valid_from: optionalWords,
        valid_until: optionalWords,
        confidence,
      })
      .transform(({ subject_type, object_type, valid_from, valid_until, ...rest }) => ({
        ...rest,
        subjectType: subject_type,
        objectType: object_type,
        validFrom: valid_from,
        validUntil: valid_until,
      })),
  };
}

/** Models cannot work out the weekday, which "last Friday" needs. */
function withWeekday(date: string | undefined): string | undefined {
  const day = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
  if (!day) return date;
  return `${day}, a ${new Date(day).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" })}`;
}

function snakeCase(predicate: string): string {
  const parts = predicate.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return parts.join("_").toLowerCase();
}
