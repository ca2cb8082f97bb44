import { useReducer, useRef } from "preact/hooks";
import { act, inTurn, report } from "../../lib/acts.ts";
import { asFailure, call, type Result } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { sentence } from "../../ui/fact.tsx";
import type { Wording } from "../../ui/fact-editor.tsx";

export type Item = Result<"inbox">["items"][number];
export type Effect = NonNullable<Item["effects"]>[number];
type Pages = Result<"inbox">[];
type Verdict = "keep" | "reject" | "pin" | "rule" | "unrule";

const MOST_PAGES = 40;
const PAST = { keep: "Kept", reject: "Rejected", pin: "Pinned", rule: "Kept", unrule: "Kept" };
const NOUNS: Partial<Record<Verdict, string>> = { rule: "rule", unrule: "ordinary fact" };
const AS: Partial<Record<Verdict, string>> = { rule: " as a rule", unrule: " as an ordinary fact" };
const LONGEST_NAMED = 80;

/** What a decision did, naming the fact if there was one. */
function described(verdict: Verdict, items: Item[]): string {
  const [first] = items;
  if (!first || items.length > 1) return `${PAST[verdict]} ${count(items.length, NOUNS[verdict] ?? "fact")}`;
  const letters = [...sentence(first)];
  const named = letters.slice(0, LONGEST_NAMED).join("") + (letters.length > LONGEST_NAMED ? "…" : "");
  return `${PAST[verdict]} “${named}”${AS[verdict] ?? ""}`;
}

export const overrules = ({ standing }: Effect): boolean => standing === "kept" || standing === "pinned";

/** One that clashes with a decision of the owner's, or misquotes its source, is not kept along with its group. */
export const doubtful = (item: Item): boolean =>
  item.clash !== undefined ||
  item.unverifiedQuote === true ||
  item.quoteGone === true ||
  (item.effects ?? []).some(overrules);

/** One group for each connection's rules, each extraction, and the rest of each connection, in the order of their newest items. */
export function grouped(items: Item[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const writer = `${item.writer} ${item.connection}`;
    const key = item.rule ? `rules ${writer}` : item.extracted ? item.change : writer;
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
}

/** All but the rules that wait from one change, which may be more than the pages that are shown. */
async function waitingFrom(change: string): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await call("inbox", { change, cursor, limit: 500 });
    items.push(...page.items.filter(({ rule }) => !rule));
    cursor = page.cursor;
  } while (cursor);
  return items;
}

/**
 * A pass over the inbox. Keys can come faster than the page is drawn or the server answers, so the state is changed in
 * place, a decided fact leaves the list at once, and decisions are sent one after another.
 */
export class Review {
  selected = new Set<string>();
  editing: string | undefined;
  /** What the edit would end, of which the owner has been told. */
  editEffects: Effect[] = [];
  #loaded: Item[] = [];
  #source: Pages | undefined;
  #cursor: string | undefined;
  #place = 0;
  /** The fact that an undo has brought back. A list that was read before the undo may still come, without it. */
  #restored: string | undefined;
  /** Facts to leave out until the server does. */
  #decided = new Set<string>();

  /** The version in which each fact first came onto the page. */
  #first = new Map<string, string>();
  /** The version that a decision is made for. It outlasts an update, so that a changed fact is refused once. */
  #read = new Map<string, string>();

  constructor(private readonly changed: () => void) {}

  load(pages: Pages | undefined): void {
    if (pages === this.#source) return;
    this.#source = pages;
    // Groups keep their order, or deciding a group's newest fact could move the rest of it down the page.
    const known = [...grouped(this.#loaded).keys()];
    const groups = [...grouped(pages?.flatMap((page) => page.items) ?? [])];
    // An extraction is read in the order of its text.
    for (const [, items] of groups) if (items[0]?.extracted && !items[0].rule) items.reverse();
    const places = new Map(this.#loaded.map(({ id }, place) => [id, place]));
    const newest = groups.findIndex(([key]) => known.includes(key));
    const rank = (key: string, index: number): number =>
      known.includes(key) ? known.indexOf(key) : index < newest ? -1 : known.length;
    const ranked = groups.map(([key, items], index) => ({
      items: this.#inPlace(items, places),
      rank: rank(key, index),
    }));
    const isRules = ({ items }: { items: Item[] }): number => Number(items[0]?.rule ?? false);
    this.#loaded = ranked.sort((a, b) => isRules(b) - isRules(a) || a.rank - b.rank).flatMap(({ items }) => items);
    const present = new Set(this.#loaded.map(({ id }) => id));
    for (const id of this.#decided) if (!present.has(id)) this.#decided.delete(id);
    for (const versions of [this.#first, this.#read]) {
      for (const id of versions.keys()) if (!present.has(id)) versions.delete(id);
      for (const { id, version } of this.#loaded) if (!versions.has(id)) versions.set(id, version);
    }
    this.selected = new Set([...this.selected].filter((id) => present.has(id)));
    if (this.editing && !present.has(this.editing)) this.editing = undefined;
    const { items } = this;
    if (this.#restored && present.has(this.#restored)) this.#cursor = this.#restored;
    if (!this.#cursor || !present.has(this.#cursor)) this.#cursor = (items[this.#place] ?? items.at(-1))?.id;
  }

  /** The server lists a corrected fact as the newest. Here it keeps its place, and others arrive around it. */
  #inPlace(items: Item[], places: Map<string, number>): Item[] {
    let next = places.size;
    const ranked = items.toReversed().map((item) => {
      const place = places.get(item.id);
      if (place !== undefined && !this.hasChanged(item)) next = place;
      return { item, rank: place ?? next - 0.5 };
    });
    return ranked
      .reverse()
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  /** Whether new arrivals have pushed the current fact beyond these pages. */
  isBeyond(pages: Pages): boolean {
    const [known, found] = [this.#source ?? [], pages].map((some) => some.flatMap((page) => page.items)) as [
      Item[],
      Item[],
    ];
    const isCurrent = ({ id }: Item): boolean => id === this.#cursor;
    const newest = Math.max(...known.map(({ learnedAt }) => Date.parse(learnedAt)));
    const older = found.filter(({ learnedAt }) => Date.parse(learnedAt) <= newest);
    return pages.length < MOST_PAGES && !found.some(isCurrent) && older.length <= known.findIndex(isCurrent);
  }

  /** It is no longer what it was when it came onto the page. */
  hasChanged({ id, version }: Item): boolean {
    return (this.#first.get(id) ?? version) !== version;
  }

  #asRead(items: Item[]): { ids: string[]; ifVersions: string[] } {
    return {
      ids: items.map(({ id }) => id),
      ifVersions: items.map(({ id, version }) => this.#read.get(id) ?? version),
    };
  }

  /** Once the owner has been told that facts have changed, the next decision is for what is shown then. */
  #noting<T>(items: Item[], decision: Promise<T>): Promise<T> {
    return decision.catch((error: unknown) => {
      if (asFailure(error).code === "changed_since_shown") for (const { id } of items) this.#read.delete(id);
      throw error;
    });
  }

  get items(): Item[] {
    return this.#loaded.filter(({ id }) => !this.#decided.has(id));
  }

  get current(): Item | undefined {
    const { items } = this;
    return items.find(({ id }) => id === this.#cursor) ?? items[0];
  }

  /** What a key acts on: the selection, or else the current fact. */
  get targets(): Item[] {
    const { items, current, selected } = this;
    return items.filter((item) => (selected.size > 0 ? selected.has(item.id) : item === current));
  }

  get group(): Item[] {
    const { current } = this;
    return [...grouped(this.items).values()].find((items) => current && items.includes(current)) ?? [];
  }

  point(id: string | undefined): void {
    this.#cursor = id;
    this.#restored = undefined;
    this.#place = Math.max(
      0,
      this.items.findIndex((item) => item.id === id),
    );
    this.changed();
  }

  move(by: number): void {
    const { items, current } = this;
    const next = current && items[items.indexOf(current) + by];
    if (next) this.point(next.id);
  }

  /** Selects these, or deselects them if all are selected. */
  toggle(items: Item[]): void {
    const all = items.every(({ id }) => this.selected.has(id));
    for (const { id } of items) this.selected[all ? "delete" : "add"](id);
    this.changed();
  }

  clear(): void {
    this.selected.clear();
    this.changed();
  }

  edit(item: Item | undefined): void {
    this.editing = item?.id;
    this.editEffects = [];
    if (item) this.#read.set(item.id, item.version);
    this.point(item?.id ?? this.#cursor);
  }

  async decide(verdict: Verdict, items: Item[], reason?: string): Promise<void> {
    const ids = items.map(({ id }) => id);
    if (ids.length === 0) return;
    const { items: before, current } = this;
    for (const id of ids) {
      this.#decided.add(id);
      this.selected.delete(id);
    }
    const onwards = before.slice(current ? before.indexOf(current) : 0);
    this.point((onwards.find(({ id }) => !this.#decided.has(id)) ?? this.items.at(-1))?.id);

    const restore = (): void => {
      for (const id of ids) this.#decided.delete(id);
      this.#cursor = ids[0];
      this.#restored = ids[0];
      this.changed();
    };
    const shown = this.#asRead(items);
    const send = (): Promise<object> =>
      verdict === "reject" ? call("reject", { ...shown, reason: reason || undefined }) : call(verdict, shown);
    const sent = inTurn(() => act(described(verdict, items), this.#noting(items, send()), { afterUndo: restore }));
    if (!(await sent)) restore();
  }

  /** Keeps rules as ordinary facts, and anything else as rules. */
  switchRule(items: Item[]): Promise<void> {
    return this.decide(items.every(({ rule }) => rule) ? "unrule" : "rule", items);
  }

  keepGroup(items: Item[]): Promise<void> {
    return this.decide(
      "keep",
      items.filter((item) => !doubtful(item)),
    );
  }

  /** Keeps or rejects an extraction's facts, those on later pages too. Keeping passes over any of those that ends another. */
  async decideEntry(verdict: "keep" | "reject", shown: Item[], partial: boolean): Promise<void> {
    const [{ change = "" } = {}] = shown;
    const all = partial ? await inTurn(() => waitingFrom(change)).catch(report) : [];
    if (!all) return;
    const ids = new Set(shown.map(({ id }) => id));
    const unseen = all.filter(({ id, effects }) => !ids.has(id) && (verdict === "reject" || !effects));
    const items = [...shown, ...unseen];
    await (verdict === "keep" ? this.keepGroup(items) : this.decide(verdict, items));
  }

  /** If the new wording ends a fact that the row does not name, the first try only says so, and gives nothing. */
  async correct(item: Item, wording: Wording): Promise<unknown> {
    const { effects = [] } = item;
    const input = { ...this.#asRead([item]), ...wording };
    // Only a link can take another's place. If the trial fails, so does the write, which says why.
    const trial =
      "relation" in wording ? await call("keep", { ...input, dryRun: true }).catch(() => undefined) : undefined;
    const told = [...effects.filter(({ kind }) => kind === "ends"), ...this.editEffects];
    const untold = (trial?.effects ?? []).filter((effect) => !told.some(({ id }) => id === effect.id));
    if (untold.length === 0) return act("Corrected and kept", this.#noting([item], call("keep", input)));
    this.editEffects = [...this.editEffects, ...untold];
    return this.changed();
  }
}

export function useReview(): Review {
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  const review = useRef<Review>();
  review.current ??= new Review(redraw);
  return review.current;
}
