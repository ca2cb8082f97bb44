import type { Claims } from "./claims.ts";
import type { Cursor } from "./cursor.ts";
import { JOBS, KIN, TYPE_OF_NOUN, UNREAL, VAGUE } from "./lexicon.ts";
import type { Mentioned, MentionedSoFar } from "./mentioned.ts";
import type { Phrase } from "./phrases.ts";
import { isCountry } from "./places.ts";

/** Something spoken of: by name, or by a noun that may have an owner, as in "the CEO of Acme" or "my sister". */
export interface Mention {
  entity?: Mentioned;
  noun?: Phrase;
  owners?: Mentioned[];
  /** The preposition between the noun and its owners. */
  link?: string;
}

export interface ClauseContext {
  cursor: Cursor;
  mentioned: MentionedSoFar;
  claims: Claims;
  /** The main verb is still to come. */
  inSubject?: boolean;
}

const PLACING = /^(?:in|at|from|near|to)$/;

const isPartOfName = ({ words, head }: Phrase): boolean =>
  words.length <= 2 &&
  head.lower === head.lemma &&
  TYPE_OF_NOUN.get(head.lemma) !== "person" &&
  words.every((word) => word.tag !== "NUM" && word.tag !== "ADJ" && !VAGUE.has(word.lemma));

function name({ cursor, mentioned }: ClauseContext, after?: string): Mentioned | undefined {
  const phrase = cursor.take("name");
  if (!phrase) return undefined;
  let { text } = phrase;
  // "The Berlin office" is not Berlin.
  const noun = cursor.seesBare("noun") && !cursor.sees("name", 1) ? cursor.peek() : undefined;
  if (noun && isPartOfName(noun)) {
    // But "the Apollo project" and "the Apollo 11 mission" only say what the name is.
    const classifies =
      /^(?:project|company|region|band|club)$/.test(noun.lower) || /^(?:\d+|[IVX]+)$/.test(phrase.head.text);
    if (!classifies) text += ` ${noun.text}`;
    cursor.at++;
  }
  // Two names that end a sentence with only a comma between are no list, though in a chat the second may be who is told.
  const qualified =
    !mentioned.hasSpeaker && cursor.sees("name", 1) && cursor.sees(/^\.$/, 2) && !cursor.sees(/^,$/, -2);
  const placed =
    PLACING.test(after ?? "") ||
    (after !== undefined && (qualified || TYPE_OF_NOUN.get(phrase.head.lower) === "place"));
  // "in Porto, Portugal" is one place, unless a list or a new clause starts at the comma.
  let parts = 0;
  while (placed && cursor.sees(/^,$/, parts * 2) && cursor.sees("name", parts * 2 + 1)) parts++;
  const listed = cursor.sees(/^(?:and|or)$/, parts * 2) && cursor.sees("name", parts * 2 + 1);
  const located = parts > 0 && !listed && !cursor.sees(/^'s$/, parts * 2);
  // In a chat, the name after "I moved to Linux," may be who is told.
  const town = located && (!mentioned.hasSpeaker || isCountry(cursor.peek(parts * 2 - 1)?.text ?? ""));
  if (located) {
    // A country adds nothing to "Porto", where it does to "Northern Province", and a state tells two towns apart.
    if (!cursor.peek(1)?.determiner && (TYPE_OF_NOUN.has(phrase.head.lower) || !isCountry(cursor.peek(1)?.text ?? "")))
      text += `, ${cursor.peek(1)?.text}`;
    cursor.at += parts * 2;
  }
  const entity = mentioned.named(text, !/^(?:in|near)$/.test(after ?? ""));
  if (phrase.titled) entity.type ??= "person";
  if (town) entity.town = true;
  if (phrase.determiner || /^(?:in|near|at|from)$/.test(after ?? "")) entity.placed = true;
  return entity;
}

function owner(reading: ClauseContext, after?: string): Mentioned | undefined {
  const { cursor } = reading;
  return cursor.attempt(() => {
    // "Of the band Queen"
    if (cursor.sees("noun") && cursor.seesBare("name", 1) && !cursor.sees(/^(?:former|future)/)) cursor.at++;
    const entity = name(reading, after);
    return cursor.sees(/^'s?$/) || cursor.sees("noun") ? undefined : entity;
  });
}

/** A noun, with the name that follows it ("the band Queen") or the one that it belongs to. */
function described(reading: ClauseContext, owners?: Mentioned[]): Mention | undefined {
  const { cursor, claims } = reading;
  const noun = cursor.take("noun");
  if (!noun || noun.words.some((word) => UNREAL.has(word.lower))) return undefined;
  const mention: Mention = { noun, owners, link: owners && "of" };
  if (cursor.seesBare("name")) {
    const entity = name(reading);
    if (entity && owners) claims.describe(entity, mention);
    if (entity) entity.type ??= TYPE_OF_NOUN.get(noun.head.lemma);
    return { entity };
  }
  if (owners) return mention;
  cursor.attempt(() => {
    const link = cursor.take(/^(?:of|at|in|from|for|on|with|to)$/)?.lower;
    const isPlace = link === "of" && /^(?:city|town|state)$/.test(noun.lower);
    const entity = link ? owner(reading, isPlace ? "in" : link) : undefined;
    if (entity && isPlace) {
      entity.type ??= "place";
      return Object.assign(mention, { entity, noun: undefined });
    }
    return entity && Object.assign(mention, { owners: [entity], link });
  });
  return mention;
}

/** A subject that looks like two names but takes a verb for one: "Porto, Portugal is", "Marks and Spencer has". */
export function wholeName({ cursor, mentioned }: ClauseContext): Mention | undefined {
  const [first, joint, second] = [cursor.peek(), cursor.peek(1), cursor.peek(2)];
  if (first?.kind !== "name" || second?.kind !== "name" || second.determiner) return undefined;
  const closed = cursor.sees(/^,$/, 3) ? 1 : 0;
  if (!cursor.sees("verb", 3 + closed) || !cursor.sees(/^(?:is|was|has)\b/, 3 + closed)) return undefined;
  // In a conversation, "Bob, Acme is hiring" is addressed to Bob.
  const place = joint?.text === "," && !mentioned.hasSpeaker && !mentioned.isPerson(first.text);
  if (!place && joint?.text !== "and") return undefined;
  cursor.at += 3 + closed;
  const town = isCountry(second.text) ? first.text : `${first.text}, ${second.text}`;
  const entity = mentioned.named(place ? town : `${first.text} and ${second.text}`, false);
  if (place) entity.type ??= "place";
  return { entity };
}

export function mention(reading: ClauseContext, after?: string): Mention | undefined {
  const { cursor, mentioned } = reading;
  return cursor.attempt(() => {
    const pronoun = after === undefined ? cursor.take(/^(?:i|he|she|it)$/) : undefined;
    if (pronoun) return { entity: mentioned.pronoun(pronoun.lower) };
    const possessive = cursor.take(/^(?:my|his|her|its|our|their|your)$/);
    if (possessive) {
      const entity = mentioned.pronoun(possessive.lower);
      return described(reading, entity ? [entity] : []);
    }
    if (cursor.sees(/^one$/) && cursor.sees(/^of$/, 1)) cursor.at += 2;
    const entity = name(reading, after);
    if (!entity) return described(reading);
    if (cursor.sees("word") && cursor.take(/^'s?$/)) return described(reading, [entity]);
    const next = cursor.seesBare("noun") ? cursor.peek()?.head.lemma : undefined;
    if (next === undefined) return { entity };
    // "Acme founder Jane Doe"; in "Berlin offices" the name only describes the noun.
    return (JOBS.has(next) || KIN.has(next)) && cursor.sees("name", 1) ? described(reading, [entity]) : undefined;
  });
}

/** "A", "A and B" or "A, B and C". Nothing for "A or B", which asserts neither. */
export function mentions(reading: ClauseContext, after?: string): Mention[] | undefined {
  const { cursor } = reading;
  cursor.take(/^both$/);
  const article = cursor.peek()?.determiner;
  const first = mention(reading, after);
  if (!first) return undefined;
  const rest = cursor.attempt(() => {
    const more: Mention[] = [];
    for (;;) {
      const comma = cursor.take(/^,$/);
      const last = cursor.take(/^(?:and|or)$/);
      const next = comma || last ? mention(reading, after) : undefined;
      if (!next || !next.entity !== !first.entity) return undefined;
      // In "her wit and charm", the charm is hers too.
      if (next.noun && first.noun && !next.noun.determiner && !next.owners) {
        next.noun = { ...next.noun, determiner: first.noun.determiner };
        if (first.link === "of") next.owners = [];
      }
      more.push(next);
      // "The Salt and Pepper Company" is more likely one name than two.
      const shared = next.entity?.type === "organization" || cursor.sees("noun", -1);
      const oneName = article && first.entity && !first.entity.type && !cursor.peek(-1)?.determiner && shared;
      if (last?.lower === "or" || oneName) return [];
      // After an object, "and Bob leads" starts a clause.
      if (last) return after !== undefined && cursor.sees("verb") ? undefined : more;
    }
  });
  return rest?.length === 0 ? [{}] : [first, ...(rest ?? [])];
}
