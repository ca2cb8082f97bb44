import { foldCase } from "../../../base/text.ts";
import { isRelay, type KnownNames } from "../extractor.ts";
import { COMPANY_SUFFIXES, TYPE_OF_NOUN } from "./lexicon.ts";
import { spelledOut } from "./places.ts";

export interface Mentioned {
  name: string;
  type?: string;
  pronoun?: string;
  /** It came after "in" or "the", so "he" and "she" do not mean it. */
  placed?: boolean;
  /** It was named with its country or state. */
  town?: boolean;
}

const PRONOUNS: Record<string, string> = { he: "he", his: "he", she: "she", her: "she", it: "it", its: "it" };
const keyOf = (name: string): string => foldCase(name).replace(/^the |[.,]/g, "");
export const mayBe = (entity: Mentioned, type: string): boolean => (entity.type?.toLowerCase() ?? type) === type;

/** Who and what a text has spoken of so far, so that a short name or a pronoun finds its full name. */
export class MentionedSoFar {
  readonly #byName = new Map<string, Mentioned>();
  /** `undefined` where two names share the word. */
  readonly #byPart = new Map<string, Mentioned | undefined>();
  readonly #speakers = new Set<string>();
  #previous = new Set<Mentioned>();
  #current = new Set<Mentioned>();
  #subject: Mentioned | undefined;
  #speaker: Mentioned | undefined;

  constructor(known: KnownNames["entities"]) {
    for (const entity of known) this.#add({ ...entity });
  }

  readonly has = (name: string): boolean => this.#byName.has(keyOf(name)) || this.#byPart.has(keyOf(name));

  startPassage(speaker: string | undefined): void {
    this.#speaker = speaker && !isRelay(speaker) ? this.named(speaker, true) : undefined;
    if (speaker) this.#speakers.add(keyOf(speaker));
    if (this.#speaker) this.#speaker.type ??= "person";
    this.#current = new Set();
    this.#subject = undefined;
  }

  get hasSpeaker(): boolean {
    return this.#speaker !== undefined;
  }

  hasSpoken(name: string): boolean {
    return this.#speakers.has(keyOf(name));
  }

  isPerson(name: string): boolean {
    return (this.#byName.get(keyOf(name)) ?? this.#byPart.get(keyOf(name)))?.type === "person";
  }

  /** The last subject, if "the museum" or "the company" describes it and nothing else nearby. */
  described(noun: string): Mentioned | undefined {
    const fits = ({ name, type }: Mentioned): boolean =>
      keyOf(name).split(" ").includes(noun) || (/^(?:company|firm)$/.test(noun) && type === "organization");
    const [only, other] = [...this.#previous].filter(fits);
    if (!only || other || only !== this.#subject) return undefined;
    this.#current.add(only);
    return only;
  }

  startSentence(): void {
    this.#previous = this.#current;
    this.#current = new Set();
  }

  setSubject(entity: Mentioned | undefined): void {
    this.#subject = entity;
  }

  /** `mayBeShort` is false where "Paris" is more likely the city than Paris Hilton. */
  named(written: string, mayBeShort: boolean): Mentioned {
    const name = spelledOut(written);
    const key = keyOf(name);
    const fuller = this.#byPart.get(key);
    const fits = fuller && (isCompany(fuller.name) || (mayBeShort && this.#isPersonal(fuller)));
    const town = name.includes(", ") ? this.#byName.get(keyOf(name.split(", ")[0] ?? "")) : undefined;
    const last =
      key.includes(" ") && !key.includes(" of ") ? key.split(" ").at(-1) : key.split(" of ")[1] && key.split(" ")[0];
    const entity =
      this.#byName.get(key) ??
      (fits ? fuller : town) ??
      this.#add({ name, type: TYPE_OF_NOUN.get(last ?? "") ?? eventType(key) });
    this.#current.add(entity);
    return entity;
  }

  /** The speaker for "I". For "he", "she" or "it", the last subject, unless another name nearby would fit too. */
  pronoun(word: string): Mentioned | undefined {
    if (word === "i" || word === "my") return this.#speaker;
    const pronoun = PRONOUNS[word];
    const subject = this.#subject;
    if (!pronoun || !subject || subject === this.#speaker) return undefined;
    const nearby = [...new Set([...this.#previous, ...this.#current])];
    const fitting = nearby.filter((entity) => {
      if (entity.pronoun) return entity.pronoun === pronoun;
      if (entity.placed && entity !== subject && pronoun !== "it") return false;
      if (pronoun !== "it") return mayBe(entity, "person");
      return entity.type !== "person" && (entity === subject || (entity.type !== "place" && !entity.placed));
    });
    if (fitting.length !== 1 || fitting[0] !== subject) return undefined;
    subject.pronoun = pronoun;
    if (pronoun !== "it") subject.type ??= "person";
    this.#current.add(subject);
    return subject;
  }

  /** With no type to go by, "Aarhus Airport serves Aarhus" and "the Rio Grande" must not read as people. */
  #isPersonal(entity: Mentioned): boolean {
    return entity.type ? mayBe(entity, "person") : !entity.placed && !this.#current.has(entity);
  }

  #add(entity: Mentioned): Mentioned {
    const key = keyOf(entity.name);
    this.#byName.set(key, entity);
    const parts = key.split(" ");
    if (parts.length < 2 || parts.length > 3 || /\d|,| of /.test(entity.name)) return entity;
    const short = isCompany(entity.name) ? [parts.slice(0, -1).join(" ")] : [parts[0], parts.at(-1)];
    for (const part of short) if (part) this.#byPart.set(part, this.#byPart.has(part) ? undefined : entity);
    return entity;
  }
}

/** Of single words only events tell their type: "Baker" and "Park" are surnames too. */
function eventType(word: string): string | undefined {
  return TYPE_OF_NOUN.get(word) === "event" ? "event" : undefined;
}

function isCompany(name: string): boolean {
  return COMPANY_SUFFIXES.has(keyOf(name).split(" ").at(-1) ?? "");
}
