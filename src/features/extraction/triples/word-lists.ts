import { sql } from "kysely";
import { distinct, groupBy } from "../../../base/lists.ts";
import { HEAD, HEAD_LENGTH, predicateHeads } from "../../../graph/predicate-heads.ts";
import type { View } from "../../../graph/view.ts";
import { namesContaining } from "../../recall/index.ts";
import { tripleRows } from "./triple.ts";

/** A query split on whitespace, in lower case. */
export class QueryWords {
  readonly all: string[];
  readonly #whole: string;

  constructor(query: string) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.all = distinct(words);
    this.#whole = words.join(" ");
  }

  /** How many of the words the texts contain, and more than all if one has the whole query, as `works_at` has "works at". */
  rank(...texts: string[]): number {
    const lower = texts.map((text) => text.toLowerCase());
    const isWhole = lower.some(
      (text) => text.includes(this.#whole) || text.replace(/[\s_]+/g, " ").includes(this.#whole),
    );
    return isWhole ? this.all.length + 1 : this.all.filter((word) => lower.some((text) => text.includes(word))).length;
  }
}

interface RankedId {
  id: number;
  rank: number;
}

function best(ranked: RankedId[], limit: number): number[] {
  const sorted = ranked.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank || b.id - a.id);
  return distinct(sorted.map(({ id }) => id)).slice(0, limit);
}

/** The triples whose subject or object contains a word. */
export async function byEntity(view: View, words: QueryWords, limit: number): Promise<number[]> {
  const names = await namesContaining(view, words.all);
  const rows = tripleRows(view).clearSelect().select(["id", "subject_id", "object_id"]);
  const ranked: RankedId[] = [];
  for (const end of ["subject_id", "object_id"] as const) {
    for (const { id, subject_id, object_id } of await rows.where(end, "in", [...names.keys()]).execute())
      ranked.push({ id, rank: words.rank(names.get(subject_id) ?? "", names.get(object_id ?? 0) ?? "") });
  }
  return best(ranked, limit);
}

/** The triples whose predicate contains a word. */
export async function byPredicate(view: View, words: QueryWords, limit: number): Promise<number[]> {
  const rows = tripleRows(view).clearSelect().select(["id", "predicate"]).where("predicate", ">", sql.lit(""));
  // Of a predicate that was cut, only the row can tell.
  const rankOf = (text: string): number | "cut" => (text.length < HEAD_LENGTH ? words.rank(text) : "cut");
  const ranked: RankedId[] = [];
  for (const [rank, heads] of groupBy(await predicateHeads(view), rankOf)) {
    if (rank === 0) continue;
    const matches = rows.where(HEAD, "in", heads);
    // Sorting by the bare id would tempt a planner to walk the whole project backwards.
    const query = rank === "cut" ? matches : matches.orderBy(sql`id + 0`, "desc").limit(limit);
    for (const { id, predicate } of await query.execute()) ranked.push({ id, rank: words.rank(predicate ?? "") });
  }
  return best(ranked, limit);
}
