import { exposedNotice, redactedNotice } from "../../../../base/secrets.ts";
import { count } from "../../../../base/text.ts";
import type { Fact } from "../../../../graph/schema.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { MOST_REPORTED } from "../../import-lines.ts";
import { type ImportSummary, noAmounts, type Skipped } from "../../import-summary.ts";

/** What an import of a vault did, and what it left. */
export class VaultReport {
  readonly added = noAmounts();
  readonly known = noAmounts();
  readonly edited = noAmounts();
  readonly removed = noAmounts();
  /** Skips and clashes so far, listed or not. */
  left = 0;
  secrets = 0;
  /** Lines that hold a secret, and are stored as they are so that the note and the fact agree. */
  exposed = 0;
  readonly #skipped: Skipped[] = [];
  readonly #clashes: Skipped[] = [];
  readonly #counted = new Set<number>();

  /** Once for each fact. A dry run keeps no batch, and so meets a redirected link again when its old target goes. */
  count(what: "edited" | "removed", fact: Fact): void {
    if (!this.#counted.has(fact.id)) this[what][kindOf(fact)]++;
    this.#counted.add(fact.id);
  }

  skip(file: string, line: number, reason: string): void {
    this.#leave(this.#skipped, { file, line, reason });
  }

  clash(file: string, line: number, reason: string): void {
    this.#leave(this.#clashes, { file, line, reason });
  }

  #leave(list: Skipped[], item: Skipped): void {
    this.left++;
    if (list.length < MOST_REPORTED) list.push(item);
  }

  summary(notice: OpContext["notice"]): ImportSummary {
    const unlisted = this.left - this.#skipped.length - this.#clashes.length;
    if (unlisted > 0) notice(`${count(unlisted, "more line")} were left out than are listed.`);
    if (this.exposed > 0) notice(exposedNotice(count(this.exposed, "line")));
    if (this.secrets > 0) notice(redactedNotice(this.secrets));
    const { added, known, edited, removed } = this;
    return { added, known, edited, removed, skipped: this.#skipped, clashes: this.#clashes };
  }
}

export const kindOf = ({ text }: { text: string | null }): "relations" | "observations" =>
  text === null ? "relations" : "observations";
