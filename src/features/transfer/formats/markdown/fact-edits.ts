import { append, byId, groupBy } from "../../../../base/lists.ts";
import { masked } from "../../../../base/secrets.ts";
import { quoted } from "../../../../base/text.ts";
import { type Moment, tryParseTime } from "../../../../base/time.ts";
import {
  addFact,
  type Claim,
  endingAt,
  endOf,
  factKey,
  overlap,
  type Period,
  sameClaim,
  startingAt,
  startOf,
} from "../../../../graph/facts.ts";
import { isCorrected, rejectionsOfFacts } from "../../../../graph/rejections.ts";
import { type Repeat, recordRepeats } from "../../../../graph/restatements.ts";
import { type Entity, type Fact, UNREVIEWED } from "../../../../graph/schema.ts";
import { type Correction, restate, settleCorrections } from "../../../../knowledge/facts/correct.ts";
import { type BaseLine, storedPrint, writtenPrint } from "./base.ts";
import { isLocked, type NoteEditing, PINNED_REASON } from "./entity-edits.ts";
import type { Note } from "./note.ts";
import { kindOf } from "./report.ts";

type Line = Note["facts"][number];
type DraftFact = Claim & Period & { key: string };

export interface LineChanges {
  same: BaseLine[];
  /** With the line that each was, unless it is new. */
  changed: { line: Line; was?: BaseLine }[];
  removed: BaseLine[];
}

/** Pairs a note's lines with those of its base: by what they say, and then by their block ids. */
export function compareLines(lines: readonly Line[], before: readonly BaseLine[]): LineChanges {
  const left = new Set(before);
  const same: BaseLine[] = [];
  const matcher = (keyOf: (was: BaseLine) => string): ((key: string) => BaseLine | undefined) => {
    const groups = groupBy(left, keyOf);
    return (key) => {
      const was = groups.get(key)?.shift();
      if (was) left.delete(was);
      return was;
    };
  };
  const unlike = (rest: readonly Line[], marked: boolean): Line[] => {
    const take = matcher(([mark, , written]) => (marked ? mark : "") + written);
    return rest.filter((line) => {
      const was = take((marked ? line.mark : "") + writtenPrint(line));
      if (was) same.push(was);
      return !was;
    });
  };
  const rest = unlike(unlike(lines, true), false);
  const take = matcher(([mark]) => mark);
  const changed = rest.map((line) => ({ line, was: line.mark ? take(line.mark) : undefined }));
  return { same, changed, removed: [...left] };
}

/** Applies the edits to one note's list. No line ever overwrites a fact that has changed since the base. */
export class FactEdits {
  readonly #editing: NoteEditing;
  readonly #subject: Entity;
  readonly #facts: Map<number, Fact>;
  readonly #byKey: Map<string, Fact[]>;
  /** The facts that some line of the note stands for. */
  readonly #listed = new Set<number>();
  readonly #corrections: Correction[] = [];
  readonly #repeats: Repeat[] = [];

  /** `facts` are the subject's, as they stand. */
  constructor(editing: NoteEditing, subject: Entity, facts: readonly Fact[]) {
    this.#editing = editing;
    this.#subject = subject;
    this.#facts = byId(facts);
    this.#byKey = groupBy(facts, (fact) => fact.key);
  }

  /** Returns the subject's facts as they then stand, and those to remove. */
  async apply(
    { same, changed, removed }: LineChanges,
    objectOf: (line: Line) => Entity | undefined,
  ): Promise<{ facts: Fact[]; unwanted: Fact[] }> {
    const { tx, report, path, base } = this.#editing;
    base.lines = [];
    for (const was of same) this.#keep(was);
    const dropped = new Set(removed);
    const drafts = changed.flatMap(({ line, was }) => {
      const draft = this.#draft(line, objectOf);
      // Obsidian respells a link when its note is renamed, which is no edit of the fact.
      const respelled = was && draft && storedPrint(draft) === was[3];
      if (was && !draft) this.#keep(was);
      if (respelled) this.#keep([was[0], was[1], writtenPrint(line), was[3]]);
      return draft && !respelled ? { line, was, draft } : [];
    });
    if (tx.project.has_rejections) await tx.flush();
    const rejections = await rejectionsOfFacts(
      tx,
      drafts.map(({ draft }) => draft),
    );
    for (const [index, { line, was, draft }] of drafts.entries()) {
      // The owner may correct a line back to what it said.
      const rejection = rejections[index]?.find((row) => !(was && tx.byOwner && isCorrected(row)));
      if (rejection)
        report.skip(path, line.line ?? 1, `the owner rejected this (${tx.publicId("fact", rejection.id)})`);
      const fact = rejection ? undefined : was ? this.#correct(line, was, draft) : this.#add(line, draft);
      if (fact?.text && masked(fact.text) !== fact.text) report.exposed++;
      if (fact) this.#keep([line.mark, fact.id, writtenPrint(line), storedPrint(fact)]);
      else if (was) this.#keep(was);
      if (was && fact && fact.id !== was[1]) dropped.add(was);
    }
    await settleCorrections(tx, this.#corrections);
    await recordRepeats(tx, this.#repeats, { imported: true });
    const unwanted = [...dropped].flatMap((was) => this.#remove(was) ?? []);
    return { facts: [...this.#facts.values()], unwanted };
  }

  #keep(line: BaseLine): void {
    this.#editing.base.lines.push(line);
    this.#listed.add(line[1]);
  }

  #draft(line: Line, objectOf: (line: Line) => Entity | undefined): DraftFact | undefined {
    const { report, path } = this.#editing;
    const [from, until] = [momentOf(line.from), momentOf(line.until)];
    const period = { ...startingAt(from), ...endingAt(until) };
    const unread = (from ? null : line.from) ?? (until ? null : line.until);
    if (unread !== null || endOf(period) < startOf(period)) {
      const reason = unread
        ? `${quoted(unread)} is not a date like 2024, 2024-03 or 2024-03-10`
        : "it ends before it begins";
      report.skip(path, line.line ?? 1, reason);
      return undefined;
    }
    const object = line.link === null ? null : objectOf(line);
    if (object === undefined) {
      report.clash(path, line.line ?? 1, "what it links to was forgotten or merged in Cairn");
      return undefined;
    }
    const claim = {
      subject_id: this.#subject.id,
      text: line.text,
      predicate: line.predicate,
      object_id: object?.id ?? null,
    };
    return { ...claim, ...period, key: factKey(claim) };
  }

  /** Facts that already say this: those of the very same period first. */
  #twins(draft: DraftFact): Fact[] {
    const alike = (this.#byKey.get(draft.key) ?? [])
      .flatMap(({ id }) => this.#facts.get(id) ?? [])
      .filter((fact) => sameClaim(fact, draft));
    const exact = alike.filter((fact) => storedPrint(fact) === storedPrint(draft));
    // What was once true and has ended may be stated again.
    return [...exact, ...alike.filter((fact) => overlap(fact, draft) && endOf(fact) >= endOf(draft))];
  }

  #add(line: Line, draft: DraftFact): Fact {
    const { tx, report, base } = this.#editing;
    // Lines with block ids of their own were separate facts where they came from, however alike.
    const separate = (fact: Fact): boolean =>
      line.mark !== "" && this.#listed.has(fact.id) && !base.lines.some(([mark]) => mark === line.mark);
    const twin = this.#twins(draft).find((fact) => !separate(fact));
    report[twin ? "known" : "added"][kindOf(draft)]++;
    return twin ? this.#repeat(twin) : this.#track(addFact(tx, draft, { ...draft, standing: UNREVIEWED }));
  }

  #correct(line: Line, [, id, , stored]: BaseLine, draft: DraftFact): Fact | undefined {
    const { tx, report, path } = this.#editing;
    const fact = this.#facts.get(id);
    const at = line.line ?? 1;
    if (fact && storedPrint(fact) === storedPrint(draft)) return fact;
    if (!fact)
      report.clash(path, at, `${tx.publicId("fact", id)} was removed in Cairn; to add the line anew, delete its ^id`);
    else if (storedPrint(fact) !== stored) report.clash(path, at, this.#changed(fact));
    else if (isLocked(tx, fact)) report.skip(path, at, PINNED_REASON);
    else {
      const twin = this.#twins(draft).find((other) => other.id !== id);
      if (twin) return this.#repeat(twin);
      if (this.#listed.has(id)) return this.#add(line, draft);
      report.count("edited", { ...fact, ...draft });
      const corrected = restate(tx, fact, draft);
      this.#corrections.push([fact, corrected]);
      return this.#track(corrected);
    }
    return undefined;
  }

  #remove(was: BaseLine): Fact | undefined {
    const { tx, report, path } = this.#editing;
    const [, id, , stored] = was;
    const fact = this.#facts.get(id);
    if (!fact || this.#listed.has(id)) return undefined;
    if (storedPrint(fact) !== stored) report.clash(path, 1, `a line was removed, but ${this.#changed(fact)}`);
    else if (isLocked(tx, fact)) report.skip(path, 1, `a line was removed, but ${PINNED_REASON}`);
    else {
      report.count("removed", fact);
      this.#facts.delete(id);
      return fact;
    }
    return undefined;
  }

  #changed({ id, text, valid_until }: Fact): string {
    const now = `${text === null ? "" : ` to ${quoted(text)}`}${valid_until === null ? "" : `, ending ${valid_until}`}`;
    return `${this.#editing.tx.publicId("fact", id)} was changed in Cairn${now}`;
  }

  #repeat(fact: Fact): Fact {
    this.#repeats.push({ fact });
    return fact;
  }

  #track(fact: Fact): Fact {
    this.#facts.set(fact.id, fact);
    append(this.#byKey, fact.key, fact);
    return fact;
  }
}

function momentOf(text: string | null): Moment | undefined {
  const ms = text === null ? undefined : tryParseTime(text);
  return text === null || ms === undefined ? undefined : { text, ms };
}
