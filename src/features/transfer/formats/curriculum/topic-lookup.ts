import { nearest } from "../../../../base/text.ts";
import { plain } from "../../../learning/index.ts";
import { type CurriculumEntry, NOTHING } from "./entry.ts";

/** A topic of the file, of the store, or of both. */
export interface KnownTopic {
  /** The store's spelling, if it has one. */
  name: string;
  isStored: boolean;
  /** What the file says of it. Later rows fill in what the first leaves out. */
  entry?: CurriculumEntry;
}

/** Each suggestion reads every name. */
const MOST_SUGGESTIONS = 50;
const MOST_COMMAS_IN_A_NAME = 8;

/** Finds topics by the file's ids, then by exact name, then whatever the case, and last by the store's ids and aliases. */
export class TopicLookup {
  readonly #ids = new Map<string, KnownTopic>();
  readonly #exact = new Map<string, KnownTopic>();
  readonly #folded = new Map<string, KnownTopic>();
  readonly #slugs = new Map<string, KnownTopic>();
  #suggestions = 0;

  add(member: KnownTopic, ...names: string[]): KnownTopic {
    for (const name of [member.name, ...names]) {
      if (name === member.name || !this.#exact.has(name)) this.#exact.set(name, member);
      if (!this.#folded.has(plain(name))) this.#folded.set(plain(name), member);
    }
    return member;
  }

  setId(id: string, member: KnownTopic): void {
    this.#ids.set(id, member);
    this.#slugs.set(plain(id), member);
  }

  setSlug(slug: string, member: KnownTopic): void {
    this.#slugs.set(plain(slug), member);
  }

  withId(id: string): KnownTopic | undefined {
    return this.#ids.get(id);
  }

  named(name: string): KnownTopic | undefined {
    return this.#exact.get(name) ?? this.#folded.get(plain(name));
  }

  find(reference: string): KnownTopic | undefined {
    return this.withId(reference) ?? this.named(reference) ?? this.#slugs.get(plain(reference));
  }

  /** The topic whose name or id is most like this, other than `but`. */
  nearest(reference: string, but?: KnownTopic): KnownTopic | undefined {
    if (this.#suggestions++ >= MOST_SUGGESTIONS) return undefined;
    const known = [...this.#folded, ...this.#slugs].filter(([, member]) => member !== but);
    const best = nearest(
      plain(reference),
      known.map(([name]) => name),
    );
    return known.find(([name]) => name === best)?.[1];
  }

  /** The names in a cell. A comma or any other separator does not divide the name of a known topic, nor a `singular` cell that names none. */
  divide(cell: string, singular = false): string[] {
    if (this.find(cell)) return [cell];
    const parts = cell.split(/[;|\r\n]/).flatMap((part) => this.#atCommas(part));
    if (singular && !NOTHING.test(cell) && !parts.some((part) => this.find(part))) return [cell];
    return parts.filter((part) => part && (this.find(part) || !NOTHING.test(part)));
  }

  #atCommas(text: string): string[] {
    const pieces = text.split(",");
    const names: string[] = [];
    for (let start = 0, end = 0; start < pieces.length; start = end) {
      const joined = (): string => pieces.slice(start, end).join(",").trim();
      end = Math.min(pieces.length, start + MOST_COMMAS_IN_A_NAME + 1);
      while (end > start + 1 && !this.find(joined())) end--;
      names.push(joined());
    }
    return names;
  }
}
