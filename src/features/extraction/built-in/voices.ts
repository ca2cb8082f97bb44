import { isRelay, isUser } from "../extractor.ts";
import { UNSETTLED } from "./doubts.ts";
import type { MentionedSoFar } from "./mentioned.ts";
import { isOrdinaryWord } from "./words.ts";

/** "Ann Lee: " or "**Rejected:** ", perhaps after a time, before the words that it governs. */
const LABEL =
  /^(?:[[(]?\d[\d:/ .,-]{2,20}(?:[AP]M)?[\])]?\s+)?[*_]{0,2}(\p{L}[\p{L}\d .'’()/-]{0,39}?)[*_]{0,2}:[*_]{0,2}(?:\s+|$)/u;
const NAME = /^\p{Lu}[\p{L}'’-]{1,20}(?: \p{Lu}[\p{L}'’-]{1,20})?$/u;
const FACTUAL = /^(?:update|note|news|fyi|decision|decided|agreed|background|context|summary|status|fact)$/i;

/** Follows who is speaking and under what label, to tell the words that someone vouches for. */
export class Voices {
  readonly #mentioned: MentionedSoFar;
  /** An assistant or a tool has the word, and keeps it over paragraphs. It may be guessing. */
  #relayed = false;
  #labelled = false;
  /** Counts changes of speaker. */
  turn = 0;

  constructor(mentioned: MentionedSoFar) {
    this.#mentioned = mentioned;
  }

  get vouched(): boolean {
    return !this.#relayed && !this.#labelled;
  }

  startPassage(speaker: string | undefined): void {
    this.#mentioned.startPassage(speaker);
    if (speaker === undefined) return;
    this.#relayed = isRelay(speaker);
    this.turn++;
  }

  startBlock(): void {
    this.#labelled = false;
  }

  /** Takes note of a sentence's label, and gives the rest. One that is neither a speaker nor known to be factual is doubted. */
  read(sentence: string, block: string): string {
    const [prefix = "", label] = LABEL.exec(sentence) ?? [];
    if (label === undefined) return sentence;
    const rest = sentence.slice(prefix.length);
    if (FACTUAL.test(label)) return this.read(rest, block);
    if (isRelay(label)) this.#relayed = true;
    else if (this.#isSpeaker(label, block)) {
      // An assistant may write "Ann Lee: …" itself.
      this.#relayed &&= !isUser(label) && !this.#mentioned.hasSpoken(label);
      this.#labelled = false;
      if (!this.#relayed) this.#mentioned.startPassage(label);
      this.turn++;
      return LABEL.test(rest) ? this.read(rest, block) : rest;
    } else {
      // It may be a speaker after all, as "Tom" is a word too.
      this.#mentioned.startPassage(undefined);
      this.#labelled = true;
      this.turn++;
    }
    return rest;
  }

  #isSpeaker(label: string, block: string): boolean {
    if (isUser(label)) return true;
    if (!NAME.test(label) || UNSETTLED.test(label)) return false;
    return this.#mentioned.isPerson(label) || !label.split(" ").every(isOrdinaryWord) || /\b(?:I|[Mm]y)\b/.test(block);
  }
}
