import { append, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { eraseAttached } from "../../../graph/attached/erase.ts";
import { foldName, Lineage } from "../../../graph/lineage.ts";
import { plainWords } from "../../../graph/readings.ts";
import { type Said, statementsOf } from "../../../graph/rejections.ts";
import { Rewriter } from "../../../graph/rewrite.ts";
import type { Fact, Passage, Proposal, Rejection, Span } from "../../../graph/schema.ts";
import { versionedTables } from "../../../graph/table.ts";
import type { View } from "../../../graph/view.ts";
import type { Delta } from "../../../graph/writer.ts";
import { spansOf } from "../../../knowledge/review/proposals.ts";
import { type QuotedStatement, spansStating } from "../../../knowledge/review/rejected-passages.ts";
import type { Search } from "../../../knowledge/search.ts";
import { headingsTouched, storedHeadings } from "../../../knowledge/sources/headings.ts";
import { blank } from "../../../knowledge/sources/masks.ts";
import { Phrases } from "../../../knowledge/sources/phrases.ts";
import { withErasures } from "../../../knowledge/sources/withheld.ts";
import { type Blanking, MOST_PASSAGES, piecesOf } from "./blanking.ts";
import type { Chosen } from "./chosen.ts";
import type { Blanker } from "./columns.ts";
import { unescaped } from "./jobs.ts";

const plain = (json: string | null): string | null => json && unescaped(json);

const last = <T>(versions: T[]): T => versions.at(-1) as T;

/** One pass over all of a project's history, a table at a time, each after those that it points at. */
export class Erasure {
  readonly counts = { entities: 0, facts: 0, proposals: 0, rejections: 0, passages: 0, blanked: 0 };
  /** Public ids of what stays, though it has the erased words or rested on an erased passage. */
  readonly remaining = new Set<string>();
  /** The first of the passages that stay, and what they lose. */
  readonly blanking: Blanking[] = [];
  /** Every text that went. */
  readonly texts: string[];
  readonly #view: View;
  readonly #search: Search;
  readonly #blanker: Blanker;
  readonly #chosen: Chosen;
  readonly #gone: Set<number>;
  readonly #rewriter: Rewriter;
  readonly #lineage: Lineage;
  /** What was named outright, and is therefore looked for in every passage. */
  readonly #phrases: Phrases;
  readonly #words: Phrases;
  readonly #names: Set<string>;
  readonly #wordings: Map<string, Said[]>;
  /** By source, what is to be blanked in it. */
  readonly #sayings = new Map<string, QuotedStatement[]>();
  readonly #spans: Span[] = [];
  /**
   * The statements, and their quotes, that go only because they have the given words. The owner chose the words and not
   * the sentence, so a source loses more than the words only where it may be spelling them otherwise.
   */
  readonly #incidental = new Set<QuotedStatement | Span>();
  readonly #incidentalFacts = new Set<number>();

  constructor(view: View, chosen: Chosen, search: Search, blanker: Blanker) {
    this.#blanker = blanker;
    this.#view = view;
    this.#search = search;
    this.#chosen = chosen;
    this.#gone = new Set(chosen.ids);
    this.#rewriter = new Rewriter(view);
    this.#lineage = new Lineage(view);
    this.texts = distinct([...chosen.names, ...chosen.words, ...chosen.statements.map(({ text }) => text)]);
    this.#phrases = new Phrases(this.texts, chosen.words);
    this.#words = new Phrases(chosen.words, chosen.words);
    this.#names = new Set(chosen.names.map(foldName));
    this.#wordings = groupBy(
      chosen.statements.filter(({ text }) => text !== null),
      ({ wording }) => wording,
    );
  }

  async run(): Promise<Delta> {
    const named = [...this.texts];
    const loose = await this.#facts();
    await this.#outside("proposals");
    await this.#outside("rejections");
    await this.#spansOfPassages();
    await this.#passages();
    await this.#rewriter.each("restatements", (versions) =>
      last(versions).source === this.#chosen.source ? [] : versions,
    );
    await eraseAttached(this.#view, this.#rewriter, this.#gone, this.#chosen.source);
    await this.#entities(loose);
    const [view, names, { words }] = [this.#view, this.#names, this.#chosen];
    for (const table of versionedTables(view.session)) {
      const [phrases, texts] = table.keepsMentions ? [this.#words, words] : [this.#phrases, named];
      await this.#blanker.versions(this.#rewriter, table, phrases, { view, names, texts });
    }
    return this.#rewriter.delta;
  }

  /** Returns the entities that only erased facts pointed at. */
  async #facts(): Promise<Set<number>> {
    const { source } = this.#chosen;
    const supported = await this.#supportedElsewhere();
    const worded = new Set(this.#chosen.statements.flatMap(({ text }) => (text === null ? [] : plainWords(text))));
    const [loose, used] = [new Set<number>(), new Set<number>()];
    const endsOf = (versions: Fact[]): number[] => distinct(versions.flatMap((row) => [row.subject_id, row.object_id]));
    const dangles = (fact: Fact): boolean => this.#gone.has(fact.subject_id) || this.#gone.has(fact.object_id ?? 0);
    await this.#rewriter.each("facts", async (versions) => {
      const fact = last(versions);
      const alike = versions.filter(({ text }) => text !== null && worded.size > 0 && worded.has(plainWords(text)));
      const isChosen =
        this.#gone.has(fact.id) ||
        dangles(fact) ||
        (fact.source === source && !supported.has(fact.id)) ||
        (alike.length > 0 && (await this.#repeats(await statementsOf(this.#view, alike))));
      const goes = isChosen || versions.some((row) => this.#hasWords(row.text, row.predicate, plain(row.properties)));
      for (const id of endsOf(versions)) (goes ? loose : used).add(id);
      if (!goes) {
        const left = versions.map((row) =>
          dangles(row) ? undefined : row.source === source ? { ...row, source: null } : row,
        );
        if (
          left.some(
            (row) =>
              row && (this.#mentions(row.text, plain(row.properties)) || this.#keepsMention(plain(row.metadata))),
          )
        )
          this.#stays(fact.id);
        return left;
      }
      this.#gone.add(fact.id);
      this.counts.facts++;
      const cited = versions.filter((row) => row.source !== null && row.source !== source);
      const said = await statementsOf(this.#view, cited);
      for (const [index, row] of cited.entries()) append(this.#sayings, row.source, said[index]);
      if (!isChosen) {
        this.#incidentalFacts.add(fact.id);
        for (const one of said) this.#incidental.add(one);
      }
      this.texts.push(...distinct(versions.map(({ text }) => text)));
      return [];
    });
    return new Set([...loose].filter((id) => !used.has(id)));
  }

  /** As with forget, a fact of the source stays if another supports it too. */
  async #supportedElsewhere(): Promise<Set<number>> {
    const { source } = this.#chosen;
    const facts = source === undefined ? [] : await this.#view.find("facts", "source", [source]);
    const evidence = await this.#view.find("evidence", "fact_id", idsOf(facts));
    const restated = await this.#view.find("restatements", "fact_id", idsOf(facts));
    const support = [
      ...evidence.filter((row) => !this.#gone.has(row.passage_id)),
      ...restated.filter((row) => row.source !== source),
    ];
    return new Set(support.map((row) => row.fact_id));
  }

  /** The same words about the same entity, under another id: a copy that was forgotten, proposed or rejected. */
  async #repeats(statements: readonly Said[]): Promise<boolean> {
    const alike = statements.filter(({ wording }) => this.#wordings.has(wording));
    const chosen = alike.flatMap(({ wording }) => this.#wordings.get(wording) ?? []);
    await this.#lineage.load([...alike, ...chosen]);
    const keys = new Set(chosen.flatMap((said) => this.#lineage.keysOf(said)));
    return alike.some((said) => this.#lineage.keysOf(said).some((key) => keys.has(key)));
  }

  async #outside(table: "proposals" | "rejections"): Promise<void> {
    const goesWith = (name: string | null, id: number | null): boolean =>
      this.#gone.has(id ?? 0) || (name !== null && this.#names.has(foldName(name)));
    await this.#rewriter.each(table, async (versions: (Proposal | Rejection)[]) => {
      const row = last(versions);
      const properties = "properties" in row ? [row.properties, row.fact_properties].map(plain) : [];
      const isChosen =
        this.#gone.has(row.id) ||
        goesWith(row.about, row.subject_id) ||
        goesWith(row.object, row.object_id) ||
        row.source === this.#chosen.source ||
        (await this.#repeats([row]));
      if (!isChosen && !this.#hasWords(row.about, row.text, row.predicate, row.object, ...properties)) {
        if (this.#mentions(row.about, row.text, row.object, ...properties)) this.#stays(row.id);
        return versions;
      }
      if (row.removed_in === null || !this.#gone.has(row.id)) this.counts[table]++;
      if (row.source !== null) append(this.#sayings, row.source, row);
      if (row.text !== null) this.texts.push(row.text);
      const spans = "spans" in row ? spansOf(row) : [];
      this.#spans.push(...spans);
      if (!isChosen) for (const one of [row, ...spans]) this.#incidental.add(one);
      return [];
    });
  }

  async #spansOfPassages(): Promise<void> {
    await this.#rewriter.each("evidence", (versions) => {
      const row = last(versions);
      if (this.#incidentalFacts.has(row.fact_id)) for (const one of versions) this.#incidental.add(one);
      if (this.#gone.has(row.fact_id)) this.#spans.push(...versions);
      else if (this.#gone.has(row.passage_id)) this.#stays(row.fact_id);
      else
        return versions.map((one) => (this.#gone.has(one.fact_id) || this.#gone.has(one.passage_id) ? undefined : one));
      return [];
    });
    for (const table of ["former_passages", "lost_quotes"] as const)
      await this.#rewriter.each(table, (versions) => (this.#gone.has(last(versions).passage_id) ? [] : versions));
    await this.#rewriter.each("masks", (versions) => (this.#gone.has(last(versions).passage_id) ? [] : versions));
  }

  /** The headings whose own lines are erased, for each delivery of their source, since passages below them hold copies. */
  async #lostHeadings(spans: Map<number, Span[]>): Promise<Map<number, string[]>> {
    const view = this.#view;
    const lost = new Map<number, string[]>();
    const ids = [...this.#gone, ...spans.keys()];
    const passages = ids.length > 0 ? await view.versions("passages").where("id", "in", ids).execute() : [];
    for (const [delivery, own] of groupBy(passages, (row) => row.source_id)) {
      const headings = own.flatMap((row) =>
        headingsTouched(
          row,
          this.#gone.has(row.id) ? [{ span_start: 0, span_end: row.text.length }] : this.#goingFrom(row, spans),
        ),
      );
      if (headings.length === 0) continue;
      const names = view.versions("sources").clearSelect().select("name").where("id", "=", delivery);
      for (const { id } of await view.versions("sources").where("name", "in", names).execute())
        lost.set(id, distinct([...(lost.get(id) ?? []), ...headings]));
    }
    return lost;
  }

  /** A quote that has the given words loses just those, unless its fact was chosen. */
  #goingFrom({ id, text }: Passage, spans: Map<number, Span[]>): Span[] {
    const hasWords = ({ span_start, span_end }: Span): boolean =>
      this.#words.in(text).some(([start, end]) => start < span_end && span_start < end);
    return (spans.get(id) ?? []).filter((span) => !(this.#incidental.has(span) && hasWords(span)));
  }

  async #passages(): Promise<void> {
    const view = this.#view;
    for (const [source, sayings] of this.#sayings) {
      const deliveries = idsOf(await view.versions("sources").where("name", "=", source).execute());
      if (deliveries.length === 0) continue;
      const passages = await view.versions("passages").where("source_id", "in", deliveries).execute();
      const spellsWords = passages.some(({ text }) => this.#hasWords(text));
      const sought = sayings.filter((one) => !(spellsWords && this.#incidental.has(one)));
      for (const span of spansStating(passages, sought, this.#search)) this.#spans.push(span);
    }
    const retitled = new Set<number>();
    await this.#rewriter.each("sources", (versions) => {
      const { id, title } = last(versions);
      if (this.#gone.has(id)) return [];
      if (!this.#mentions(title)) return versions;
      retitled.add(id);
      return versions.map((row) => ({ ...row, title: this.#blanked(row.title) }));
    });

    const spans = groupBy(this.#spans, (span) => span.passage_id);
    const lostHeadings = await this.#lostHeadings(spans);
    const altered: { was: string; is: string; document?: number }[] = [];
    await this.#rewriter.each("passages", (versions) => {
      const { id, source_id, text: was, speaker } = last(versions);
      const document = speaker === null ? source_id : undefined;
      if (this.#gone.has(id)) {
        this.counts.passages++;
        this.texts.push(was);
        altered.push({ was, is: "", document });
        return [];
      }
      const quoted = this.#goingFrom(last(versions), spans).map((span): [number, number] => [
        span.span_start,
        span.span_end,
      ]);
      const text = blank(was, [...quoted, ...this.#phrases.in(was)]);
      // A copy is made even if only the title changed, as the passage is indexed under that too.
      const isLost = (heading: string): boolean => lostHeadings.get(source_id)?.includes(heading) ?? false;
      const headingsOf = (row: Passage): string | null =>
        row.headings &&
        JSON.stringify(
          storedHeadings(row)
            .filter((one) => !isLost(one))
            .map((one) => this.#blanked(one)),
        );
      const reheaded = versions.some((row) => storedHeadings(row).some((one) => isLost(one) || this.#mentions(one)));
      if (text === was && !reheaded && !this.#mentions(speaker) && !retitled.has(source_id)) return versions;
      this.counts.blanked++;
      if (text !== was && this.blanking.length < MOST_PASSAGES)
        this.blanking.push({ id: view.publicId("passage", id), pieces: piecesOf(was, text) });
      altered.push({ was, is: text, document });
      return versions.map((row) => ({ ...row, text, headings: headingsOf(row), speaker: this.#blanked(speaker) }));
    });
    const losses = groupBy(altered, ({ document }) => document);
    await this.#rewriter.each("sources", (versions) => {
      const own = losses.get(last(versions).id);
      return own ? versions.map((row) => ({ ...row, erased: withErasures(row.erased, own) })) : versions;
    });

    const lost = (line: string): boolean => altered.some(({ was, is }) => was.includes(line) && !is.includes(line));
    await this.#rewriter.each("rejections", (versions) =>
      versions.map((row) => {
        const quote = this.#mentions(row.quote) || row.quote?.split("\n").some(lost) ? null : row.quote;
        const reason = this.#blanked(row.reason);
        return quote === row.quote && reason === row.reason ? row : { ...row, quote, reason };
      }),
    );
  }

  async #entities(loose: Set<number>): Promise<void> {
    const names = new Set(this.#chosen.names);
    await this.#rewriter.each("aliases", (versions) => {
      const { name, entity_id } = last(versions);
      if (names.has(name) || this.#gone.has(entity_id)) return [];
      return versions.map((row) => (this.#gone.has(row.entity_id) ? undefined : row));
    });
    await this.#rewriter.each("entities", (versions) => {
      const { id } = last(versions);
      // No one could see a placeholder that is left over, so no one could erase it.
      if (loose.has(id) && versions.every(({ hidden }) => hidden)) return [];
      if (this.#gone.has(id)) {
        this.counts.entities++;
        return [];
      }
      if (versions.some((row) => this.#keepsMention(row.name, row.type, plain(row.tags), plain(row.properties))))
        this.remaining.add(this.#view.publicId("entity", id));
      return versions;
    });
  }

  #mentions(...texts: (string | null)[]): boolean {
    return texts.some((text) => this.#phrases.occurIn(text));
  }

  /** Whether a mention outlasts the blanking of the given words. */
  #keepsMention(...texts: (string | null)[]): boolean {
    return this.#mentions(...texts.map((text) => text && blank(text, this.#words.in(text))));
  }

  #hasWords(...texts: (string | null)[]): boolean {
    return texts.some((text) => this.#words.occurIn(text));
  }

  #blanked(text: string | null): string | null {
    return text === null ? null : blank(text, this.#phrases.in(text));
  }

  #stays(fact: number): void {
    this.remaining.add(this.#view.publicId("fact", fact));
  }
}
