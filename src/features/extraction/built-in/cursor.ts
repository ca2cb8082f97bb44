import type { Phrase } from "./phrases.ts";

/** A place in a sentence's phrases. */
export class Cursor {
  at = 0;
  readonly #phrases: Phrase[];

  constructor(phrases: Phrase[]) {
    this.#phrases = phrases;
  }

  peek(ahead = 0): Phrase | undefined {
    return this.#phrases[this.at + ahead];
  }

  /** Whether the phrase is of a kind, or is a single word that matches. */
  sees(wanted: Phrase["kind"] | RegExp, ahead = 0): boolean {
    const phrase = this.peek(ahead);
    if (typeof wanted === "string") return phrase?.kind === wanted;
    return phrase !== undefined && phrase.kind !== "name" && wanted.test(phrase.lower);
  }

  /** Whether the phrase is of a kind, and has no article or other determiner. */
  seesBare(kind: Phrase["kind"], ahead = 0): boolean {
    return this.sees(kind, ahead) && !this.peek(ahead)?.determiner;
  }

  take(wanted: Phrase["kind"] | RegExp): Phrase | undefined {
    return this.sees(wanted) ? this.#phrases[this.at++] : undefined;
  }

  /** Goes back to where it was if `read` finds nothing. */
  attempt<Found>(read: () => Found | undefined): Found | undefined {
    const { at } = this;
    const found = read();
    if (!found) this.at = at;
    return found;
  }
}
