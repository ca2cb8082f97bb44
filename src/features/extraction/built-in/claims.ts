import type { TripleType } from "../extractor.ts";
import * as lexicon from "./lexicon.ts";
import { type Mentioned, mayBe } from "./mentioned.ts";
import type { Mention } from "./mentions.ts";
import type { Phrase } from "./phrases.ts";
import { isCity, isCountry } from "./places.ts";
import { thirdPerson, type Word } from "./words.ts";

export interface Validity {
  validFrom?: string;
  validUntil?: string;
}

export interface DraftTriple extends Validity {
  type: TripleType;
  subject: Mentioned;
  predicate: string;
  object: Mentioned;
}

export interface Verb {
  lemma: string;
  /** As written. */
  form: string;
  passive: boolean;
  past: boolean;
  /** It holds now, and its date lies behind. */
  begun?: boolean;
}

const { ENDS, FORMER, JOBS, KIN, SAME_PREDICATE, TYPE_OF_NOUN, VAGUE } = lexicon;
const PAST_OF_PARTICIPLE: Record<string, string> = {
  written: "wrote",
  driven: "drove",
  chosen: "chose",
  drawn: "drew",
};
const ENDED: Record<string, string> = { worked_at: "works_at", lived_in: "lives_in", led: "leads", managed: "manages" };
const isEvent = (noun: Phrase | undefined): boolean => TYPE_OF_NOUN.get(noun?.head.lemma ?? "") === "event";
const mayBeHome = ({ name, type = "" }: Mentioned): boolean =>
  !/^(?:org|comp|proj|prod|tech|tool|team|soft|data|event)/i.test(type) && !/\d|[a-z][A-Z]{2}|\.[a-z]/.test(name);
/** One moves to a system, a team or a plan as well, and a wrong `lives_in` would end the real one. */
const isKnownPlace = ({ name, type = "", town }: Mentioned): boolean =>
  type && type !== "thing"
    ? /^(?:place|location)$/i.test(type) || TYPE_OF_NOUN.get(type.toLowerCase()) === "place"
    : town || isCountry(name) || isCity(name);

const isPlain = (noun: Phrase): boolean =>
  !VAGUE.has(noun.head.lemma) && noun.words.length <= 4 && !noun.words.some((word) => word.tag === "NUM");

/** What a sentence's grammar amounts to, under one predicate for each meaning. */
export class Claims {
  readonly found: DraftTriple[] = [];
  readonly #onFound: () => void;

  constructor(onFound: () => void) {
    this.#onFound = onFound;
  }

  /** The entity is what the noun says: "the CEO of Acme", "my sister", "a nurse". */
  describe(entity: Mentioned, { noun, owners, link }: Mention, past = false): void {
    if (!noun) return;
    const { lemma } = noun.head;
    const former = past || noun.words.some((word) => FORMER.has(word.lower) || word.lower.startsWith("ex-"));
    entity.type ??= TYPE_OF_NOUN.get(lemma);
    if (!owners) {
      const kind = noun.words
        .filter((word) => (word.tag === "NOUN" && !word.text.includes("-")) || word === noun.head)
        .map((word) => word.text);
      // A leader or a friend is always of something, so the noun alone says little.
      if (KIN.has(lemma) || /^(?:leader|head|lead|boss|chief|person)$/.test(lemma)) return;
      if (!noun.determiner?.startsWith("a") || !isPlain(noun) || !TYPE_OF_NOUN.has(lemma)) return;
      this.add(entity, former ? "was_a" : "is_a", { name: kind.join(" "), type: "kind" });
      return;
    }
    if ((VAGUE.has(lemma) && lemma !== "part") || noun.words.length > 3) return;
    for (const owner of owners) {
      if (KIN.has(lemma) && link === "of") owner.type ??= "person";
      // "The largest city of" needs its adjective; "my little sister" does not.
      const personal = JOBS.has(lemma) || KIN.has(lemma);
      const favourite = /^favou?rite /.test(noun.lower);
      const qualifies = ({ tag, lower }: Word): boolean =>
        tag !== "NUM" && (!personal || tag === "NOUN" || /^(?:vice|deputy|prime|assistant|acting)$/.test(lower));
      const qualifiers = noun.words.filter((word) => word !== noun.head && qualifies(word));
      const predicate = [...qualifiers.map((word) => word.lower), lemma, `${link}`].join("_");
      const timeless = /(?:founder|author|creator)$/.test(lemma);
      if (favourite) this.add(owner, "likes", entity);
      else if (JOBS.has(lemma) && /^(?:at|with)$/.test(link ?? "") && !/^c.o$/.test(lemma))
        this.add(entity, former ? "worked_at" : "works_at", owner);
      else if (link === "from") this.add(entity, "comes_from", owner);
      else if (link === "in" && entity.type !== "person" && noun.determiner !== "the")
        this.add(entity, "located_in", owner);
      else this.add(entity, former && !timeless ? `was_${predicate}` : predicate.replace(/^(c.o)_at$/, "$1_of"), owner);
    }
  }

  /** The subject did something to the object, which `link` may lead to: "works at", "was bought by". */
  act(subject: Mention, verb: Verb, link: string, object: Mention, span: Validity): void {
    const { lemma, form, passive, past } = verb;
    if (lexicon.EMPTY_VERBS.has(lemma) && `${lemma} ${link}` !== "take over") return;
    if (lexicon.FEELINGS.has(form)) {
      this.feel(subject, `${form}_${link}`, object);
      return;
    }
    if (passive && link === "by") {
      const done = past || /^(?:found|write|create|build|design|acquire|buy)$/.test(lemma);
      const active = { lemma, form: PAST_OF_PARTICIPLE[form] ?? form, passive: false, past: done };
      this.act(object, active, "", subject, span);
      return;
    }
    const predicate = [passive || past ? form : thirdPerson(lemma), link].filter(Boolean).join("_");
    const [from, to] = [subject.entity, object.entity];
    if (lexicon.CAUSE_VERBS.has(lemma) && !link && subject.noun && object.noun) {
      if (!isEvent(subject.noun) || !isEvent(object.noun)) return;
      const [cause, effect] = [subject.noun, object.noun].map(({ text }) => ({ name: text, type: "event" }));
      if (cause && effect) this.add(cause, "caused", effect, span, "EVENT_EVENT");
    } else if (!from) return;
    else if (lexicon.FEELING_VERBS.has(lemma) && !link) this.feel(subject, predicate, object);
    else if (to && predicate === "employs") this.add(to, "works_at", from, span);
    else if (to) this.add(from, predicate, to, span, to.type === "event" ? "ENTITY_EVENT" : "ENTITY_ENTITY");
    else if (object.noun && isPlain(object.noun) && object.owners?.length !== 0 && !link) {
      const { noun } = object;
      const thing = { name: noun.text, type: TYPE_OF_NOUN.get(noun.head.lemma) };
      // "The team" could be any; "the payments team" is one.
      const particular = noun.words.length > 1 || !(noun.determiner || object.owners);
      if (lexicon.EVENT_VERBS.has(lemma) && isEvent(noun)) this.add(from, predicate, thing, span, "ENTITY_EVENT");
      else if (lexicon.TELLING_VERBS.has(lemma) && particular) this.add(from, predicate, thing, span);
    }
  }

  feel({ entity }: Mention, predicate: string, { entity: named, noun, owners }: Mention): void {
    const plain = noun && !owners && isPlain(noun) && (!noun.determiner || isEvent(noun));
    const object = named ?? (plain ? { name: noun.text } : undefined);
    if (entity && object) this.add(entity, predicate, object, {}, "EMOTIONAL_CONTEXT");
  }

  add(
    subject: Mentioned,
    said: string,
    object: Mentioned,
    span: Validity = {},
    type: TripleType = "ENTITY_ENTITY",
  ): void {
    if (subject === object) return;
    const words = said.replaceAll("-", "_");
    let predicate = SAME_PREDICATE.get(words) ?? words;
    // A company that moved to Oslo lives nowhere.
    const isHome = words === "resides_in" || words === "resident_of" ? mayBeHome(object) : isKnownPlace(object);
    if (predicate === "lives_in" && words !== predicate && !(mayBe(subject, "person") && isHome)) predicate = words;
    if (isCountry(object.name) && /_(?:in|to|from)$/.test(words)) object.type ??= "place";
    // "Bob is in Paris" holds for a day or two.
    const passing = words === "is_in" && !subject.type && !subject.placed && !subject.name.includes(" ");
    if (predicate === "located_in" && (subject.type === "person" || passing)) return;
    if (subject.type === "place" && ENDS.get(predicate)?.[0] === "person") return;
    if (span.validUntil) predicate = ENDED[predicate] ?? predicate;
    if (!/^[a-z][a-z_]*$/.test(predicate)) return;
    const [subjectType, objectType] = ENDS.get(predicate) ?? [];
    subject.type ??= subjectType;
    object.type ??= objectType;
    this.found.push({ type, subject, predicate, object, ...span });
    this.#onFound();
  }
}
