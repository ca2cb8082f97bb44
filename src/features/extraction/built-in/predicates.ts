import type { Validity, Verb } from "./claims.ts";
import { EMPTY_VERBS, FEELINGS, FORMER, NEGATION } from "./lexicon.ts";
import type { Mentioned } from "./mentioned.ts";
import { type ClauseContext, type Mention, mention, mentions } from "./mentions.ts";
import type { Phrase } from "./phrases.ts";
import { isCountry } from "./places.ts";
import { dates, PREPOSITION, participle, phased, skipPlainWords, verbOf } from "./verbs.ts";

export const COMMA = /^,$/;
const RELATIVE = /^(?:who|which|that)$/;

const isSingular = (noun: Phrase | undefined): boolean => noun?.head.lower === noun?.head.lemma;

/** "Whose mayor is Ann", "where the mayor is Ann", "where Ann is the mayor" and "where Ann was born". */
function relative(reading: ClauseContext, entity: Mentioned): boolean {
  const { cursor, claims } = reading;
  // After "Porto, Portugal," it could be either place that is meant.
  const last = cursor.peek(cursor.sees(COMMA, -1) ? -2 : -1);
  const unclear =
    last?.kind === "name" && isCountry(last.text) && !isCountry(entity.name) && !entity.name.endsWith(last.text);
  const opener = cursor.take(/^(?:whose|where)$/) ?? (cursor.take(/^in$/) && cursor.take(/^which$/));
  const link = opener?.lower === "whose" ? "of" : "in";
  const owned = (noun: Phrase): Mention => ({ noun, owners: [entity], link: noun.determiner === "the" ? "of" : link });
  const clause = (): boolean => {
    const noun = link === "of" || cursor.peek()?.determiner === "the" ? cursor.take("noun") : undefined;
    if (noun) return cursor.sees(/^(?:is|are|was)$/) && predicates(reading, [owned(noun)], {}, false);
    const subject = link === "in" && cursor.sees("name") ? mention(reading) : undefined;
    const phrase = subject && cursor.take("verb");
    const verb = phrase && verbOf(phrase, false);
    const role = verb?.lemma === "be" ? cursor.take("noun") : undefined;
    if (!subject?.entity || !verb || (cursor.peek() && !cursor.sees(/^(?:[,.;]|and)$/))) return false;
    if (role) claims.describe(subject.entity, owned(role), verb.past);
    else if (verb.lemma !== "be")
      claims.act(subject, verb, entity.type === "organization" ? "at" : "in", { entity }, {});
    return true;
  };
  if (!opener || unclear || !clause()) return false;
  while (
    cursor.attempt(() => cursor.take(/^and$/) && cursor.peek()?.determiner === "the" && cursor.sees("noun") && clause())
  );
  return true;
}

/** What is said in passing about a mention: an apposition, a relative clause or a participle. */
export function asides(reading: ClauseContext, about: Mention, isSubject: boolean): boolean {
  const { cursor, claims } = reading;
  const aside = (): boolean => {
    const comma = cursor.take(COMMA);
    const { entity } = about;
    if (cursor.take(RELATIVE)) return predicates(reading, [about], {}, isSubject);
    if (entity && cursor.sees(/^(?:whose|where|in)$/)) return relative(reading, entity);
    // With no comma, "Bob hired by" is a participle, but "Bob moved to" is the main verb.
    const verb =
      (comma && isSubject) || (!comma && !isSubject && cursor.sees(/^by$/, 1)) ? participle(cursor) : undefined;
    if (verb) return objects(reading, [about], verb, {});
    if (!comma) return false;
    if (entity && cursor.sees("noun") && cursor.sees(/^of$/, 1) && cursor.sees(/^which$/, 2)) {
      const noun = cursor.take("noun");
      cursor.at += 2;
      cursor.take(COMMA);
      return predicates(reading, [{ noun, owners: [entity], link: "of" }], {}, false);
    }
    const other = mention(reading, "");
    // "Acme, a battery maker based in Oslo,"
    const described = entity && isSubject && other?.noun?.determiner && !other.owners ? participle(cursor) : undefined;
    if (described && !objects(reading, [about], described, {})) return false;
    if (!other || (cursor.peek() && !cursor.sees(/^[,.;!]$/))) return false;
    const isOne = other.noun && (other.noun.determiner || other.owners) && isSingular(other.noun);
    if (entity && isOne) claims.describe(entity, other);
    else if (other.entity && !entity && about.owners) {
      claims.describe(other.entity, about);
      about.entity = other.entity;
    } else return false;
    return true;
  };
  let found = false;
  while (cursor.attempt(aside)) found = true;
  if (found && isSubject) cursor.take(COMMA);
  return found;
}

/** In "asked Bob to leave" or "heard Bob left", Bob is not simply the object. */
function runsOn({ cursor, inSubject }: ClauseContext): boolean {
  const infinitive = cursor.sees(/^to$/) && cursor.sees("verb", 1);
  const verb =
    cursor.sees("verb") && !cursor.sees(/^by$/, 1) && !(inSubject && cursor.sees(/^(?:is|are|was|were|has)\b/));
  const another = cursor.sees("noun") || cursor.sees("name");
  return infinitive || verb || another || cursor.sees(/^(?:'s?|-|["“]|of|up|down|out|off)$/);
}

function objects(reading: ClauseContext, subjects: Mention[], verb: Verb, given: Validity): boolean {
  const { cursor, claims } = reading;
  const span = { ...given };
  const found: [string, Mention[]][] = [];
  for (;;) {
    dates(cursor, span);
    const next = cursor.attempt((): [string, Mention[]] | undefined => {
      cursor.take(/^(?:back|remotely|together|now)$/);
      const link = cursor.take(PREPOSITION)?.lower ?? "";
      const list = link || (found.length === 0 && !verb.passive) ? mentions(reading, link) : undefined;
      return list && !runsOn(reading) ? [link, list] : undefined;
    });
    if (!next) break;
    found.push(next);
  }
  // "Joins Acme on Monday" and "leads it when Ann is away" tell what is to be.
  const scheduled = span.validFrom?.length === 10 && !cursor.sees(/^since$/, -2) && !cursor.sees(/^today$/, -1);
  if (!verb.past && !verb.passive && !verb.begun && (scheduled || cursor.sees(/^(?:when|once|after|before)$/)))
    return false;
  // Only the first phrase surely belongs to the verb, but for "by" after a passive and "from A to B".
  found.forEach(([link, list], index) => {
    const [firstLink] = found[0] ?? [];
    const belongs =
      index === 0 || (verb.passive && link === "by") || (index === 1 && firstLink === "from" && link === "to");
    if (!belongs || /^(?:since|until|during|after|before)$/.test(link)) return;
    for (const subject of subjects) {
      for (const object of list) {
        const employer =
          link === "as" && verb.lemma === "work" && object.link !== "of" ? object.owners?.[0] : undefined;
        if (employer) claims.act(subject, verb, object.link ?? "at", { entity: employer }, span);
        else if (link === "as" && subject.entity) claims.describe(subject.entity, object, verb.past);
        else claims.act(subject, verb, link, object, span);
      }
    }
  });
  const last = found.at(-1)?.[1];
  if (last?.length === 1 && last[0] && !cursor.peek(-1)?.when) trailing(reading, last[0]);
  return found.length > 0 || span.validFrom !== given.validFrom;
}

/** After "A owns B, which is in C and sells D", the "and" could go with either, so the clause ends. */
function trailing(reading: ClauseContext, about: Mention): void {
  const { cursor } = reading;
  const relative = cursor.sees(RELATIVE) || cursor.sees(RELATIVE, 1);
  const target = about.entity || !about.owners || !relative ? about : {};
  if (asides(reading, target, false) && relative && cursor.sees("verb", 1)) cursor.take(/^and$/);
}

function complement(reading: ClauseContext, subjects: Mention[], verb: Verb, span: Validity): boolean {
  const { cursor, claims } = reading;
  for (; cursor.sees("word") && cursor.peek()?.head.tag === "ADV"; cursor.at++) {
    const adverb = cursor.peek()?.lower ?? "";
    if (NEGATION.has(adverb)) return false;
    verb.past ||= FORMER.has(adverb);
  }
  const adjective = cursor.sees("word") && cursor.peek()?.head.tag === "ADJ" && cursor.sees(PREPOSITION, 1);
  if (adjective || FEELINGS.has(cursor.peek()?.lower ?? "")) {
    const form = cursor.peek()?.lower ?? "";
    cursor.at++;
    return !verb.past && objects(reading, subjects, { lemma: form, form, passive: true, past: false }, span);
  }
  if (cursor.sees(/^(?:in|from)$/)) {
    const lasting = !verb.past || cursor.sees(/^from$/);
    return lasting && objects(reading, subjects, { ...verb, form: "is", passive: true }, span);
  }
  const list = mentions(reading, "");
  if (!list || (runsOn(reading) && !cursor.sees("verb"))) return false;
  // In "the coach was Ann and Acme…", one role has one holder, and the second name starts something else.
  const isOneRole = subjects.every(({ entity, noun }) => !entity && isSingular(noun));
  if (isOneRole && /^(?:is|was)$/.test(verb.form) && list.length > 1) return false;
  const own = { ...span };
  dates(cursor, own);
  const before = claims.found.length;
  for (const subject of subjects) {
    for (const other of list) {
      if (subject.entity && !other.entity) claims.describe(subject.entity, other, verb.past);
      else if (other.entity && !subject.entity && subject.owners) claims.describe(other.entity, subject, verb.past);
    }
  }
  for (const claim of claims.found.slice(before)) Object.assign(claim, own);
  const [only] = list;
  if (list.length > 1 || !only) return true;
  if (only.entity) trailing(reading, only);
  else if (only.owners?.length === 1 && !cursor.sees(/^(?:who|that)$/) && !cursor.sees(/^who$/, 1)) {
    trailing(reading, { entity: only.owners[0] });
  } else {
    // "Acme is a firm based in Oslo", "a firm that makes anvils": both tell of the subject.
    cursor.attempt(() => {
      cursor.take(COMMA);
      const passive = participle(cursor);
      if (passive) return objects(reading, subjects, passive, {});
      return !only.owners && cursor.take(RELATIVE) && predicates(reading, subjects, {}, false);
    });
  }
  return true;
}

/** "Has its headquarters in Oslo". Anything else that is had is passed over. */
function possession(reading: ClauseContext, subjects: Mention[], verb: Verb): boolean {
  const { cursor, claims } = reading;
  cursor.attempt(() => {
    const had = cursor.take(/^(?:its|his|her|their)$/) && !verb.past ? cursor.take("noun") : undefined;
    const places = had && cursor.take(/^in$/) ? mentions(reading, "in") : undefined;
    for (const { entity: place } of places ?? []) {
      for (const { entity } of subjects) if (entity && place) claims.add(entity, `has_${had?.head.lower}_in`, place);
    }
    return places;
  });
  return true;
}

/** One verb and what follows it, and with `chained`, any more after "and". */
export function predicates(
  reading: ClauseContext,
  subjects: Mention[],
  span: Validity,
  chained: boolean,
  bare = false,
): boolean {
  const { cursor } = reading;
  let previous: Verb | undefined;
  const predicate = (): boolean => {
    const phrase = cursor.take("verb");
    const verb = phrase && (phased(cursor, phrase) ?? verbOf(phrase, bare || subjects.length > 1));
    if (verb?.lemma === "have") return possession(reading, subjects, verb);
    if (!verb || (EMPTY_VERBS.has(verb.lemma) && !cursor.sees(/^over$/))) return false;
    // "Was born in Oslo and raised in Bergen" shares one "was".
    if (previous?.passive && verb.past && phrase.words.length === 1 && cursor.sees(/^by$/)) verb.passive = true;
    // "Has worked at Acme since 2019" still does.
    const lasting =
      /^(?:has|have|'ve|'s) /.test(phrase.lower.replace("’", "'")) &&
      /^(?:work|live|lead|manage|own)$/.test(verb.lemma);
    if (lasting && !verb.passive && [1, 2, 3, 4].some((ahead) => cursor.sees(/^(?:since|for)$/, ahead)))
      verb.past = false;
    const own = previous ? {} : span;
    previous = verb;
    const read = verb.lemma === "be" ? complement(reading, subjects, verb, own) : objects(reading, subjects, verb, own);
    return read || (chained && !cursor.sees("verb"));
  };
  if (!cursor.attempt(predicate)) return false;
  const another = (): boolean => {
    skipPlainWords(cursor);
    const comma = cursor.take(COMMA);
    // After a comma alone, "led by Ann" tells of the last name rather than the subject.
    return Boolean(cursor.take(/^(?:and|but)$/) ?? (comma && !cursor.sees(/^by$/, 1))) && predicate();
  };
  while (chained && cursor.attempt(another));
  return true;
}
