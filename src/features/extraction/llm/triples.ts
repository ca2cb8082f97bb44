import { sum } from "../../../base/lists.ts";
import type { Question } from "../../../models/models.ts";
import { type Chunk, type Finding, isUser, type Known, type TripleType } from "../extractor.ts";
import { exampleOf } from "./example.ts";
import { fenced, ONLY_DATA } from "./fence.ts";
import { findingsOfQuote, quoteWithFacts, type RowKind } from "./reply.ts";

/** No text is denser than a list of short names. */
const BYTES_PER_QUOTE = 8;

const ROWS: Record<RowKind, string> = {
  ENTITY_ENTITY:
    "subject, predicate, object, from, until]: how a person, place, organisation or thing stands to another, as in works_at, has_role or lives_in.",
  ENTITY_EVENT: "participant, part played, event, from]: also for an event that is firmly planned.",
  EVENT_EVENT: "event, predicate, event]: before, after, at_the_same_time_as, causes or depends_on.",
  EMOTIONAL_CONTEXT: "who, feeling, about what, from, until]: a stated feeling, as in worried_about.",
  STATEMENT:
    "subject, sentence, from, until]: what a triple would lose: a quantity, price or deadline, what is not so, a decision with its reason. The sentence keeps the passage's words and numbers, and is clear with only its subject beside it.",
  TASK: "short name, sentence saying who is to do what by when, due date]: something that a person has to do.",
  ENDED:
    "id, date]: a current fact that the passage shows to hold no longer: replaced, stopped, done or cancelled. Go through them all, and include what ends with it, such as the duties, people and feelings tied to something given up. What still holds, or tells of a past event, has not ended. Give what holds now as new facts.",
};

const NAMING =
  ' The speaker "user" is always User, even once named. If they give their own name, add ["STATEMENT","User|person","Name is …"] in these English words.';

/** In the four-stage method, what is not a triple is asked for with the first type. */
function kindsFor(types: readonly TripleType[], { exact, facts = [] }: Known): RowKind[] {
  if (!types.includes("ENTITY_ENTITY")) return [...types];
  const statements: RowKind[] = exact ? [] : ["STATEMENT", "TASK"];
  return [...types, ...statements, ...(facts.length > 0 ? (["ENDED"] as const) : [])];
}

function instructionsFor(kinds: readonly RowKind[], hasUser: boolean): string {
  const user = kinds.includes("STATEMENT") ? NAMING : ' The speaker "user" is always User, even once named.';
  return `You draw facts from passages for a knowledge graph. ${ONLY_DATA}

Each fact is a row of strings, in ${kinds.length > 1 ? "one of these forms" : "this form only"}:
${kinds.map((kind) => `[${kind}, ${ROWS[kind]}`).join("\n")}

- Take all that a passage states as true, each fact once. Leave out questions, guesses, suggestions, what is only imagined, and what you know from elsewhere. What is denied is never a triple.
- Go in the text's order. Group rows under their quote: the sentence or two that state them, copied letter for letter from one passage. confidence, from 0 to 1, is how plainly they do.
- Write each end as name|type: a full name, never a pronoun, and one lower-case word such as person, organisation, place or event. An event's name is a noun phrase of at most six words, the same each time. Keep the language of the source.
- "I" is the passage's speaker, or User if it has none.${hasUser ? user : ""}
- A predicate is a short verb phrase in lower_snake_case. Reuse known names, types and predicates where they mean the same.
- Dates are YYYY-MM-DD, YYYY-MM or YYYY, counted from the passage's date, never from today. from and until say when a fact began and stopped holding. An event has only from. Leave off dates that the passage does not give, or write "" before a later one.

Reply with compact JSON alone. With nothing to take, the list is empty.
${exampleOf(kinds)}`;
}

/** What a language model is asked about a chunk, be it Cairn's own or a calling agent's. Each item is one quote's findings. */
export function triplesQuestion(types: readonly TripleType[], chunk: Chunk, known: Known): Question<Finding[]> {
  const kinds = kindsFor(types, known);
  const { entities, predicates, user = [], facts = [] } = known;
  const lines = (name: string, rows: string[]): string | false => rows.length > 0 && fenced(name, rows.join("\n"));
  const input = [
    lines(
      "known-entities",
      entities.map(({ name, type }) => `${name}|${type}`),
    ),
    predicates.length > 0 && fenced("known-predicates", predicates.join(" ")),
    lines("names-of-User", user),
    kinds.includes("ENDED") &&
      lines(
        "current-facts",
        facts.map(({ id, text }) => `${id} ${text}`),
      ),
    chunk.title && fenced("title", chunk.title),
    chunk.before && fenced("already-read", chunk.before),
    ...chunk.passages.map(({ text, speaker, date, headings }) =>
      fenced("passage", text, { speaker, date: withWeekday(date), under: headings?.join(" > ") }),
    ),
  ];
  const hasUser = !known.exact && chunk.passages.some(({ speaker }) => isUser(speaker));
  return {
    instructions: instructionsFor(kinds, hasUser),
    input: input.filter(Boolean).join("\n"),
    list: "quotes",
    most: 2 + Math.ceil(sum(chunk.passages.map(({ text }) => Buffer.byteLength(text))) / BYTES_PER_QUOTE),
    asked: quoteWithFacts,
    accepted: findingsOfQuote,
  };
}

/** Models cannot work out the weekday, which "last Friday" needs. */
function withWeekday(date: string | undefined): string | undefined {
  const day = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
  if (!day) return date;
  return `${day}, a ${new Date(day).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" })}`;
}
