import { idsOf } from "../../../base/lists.ts";
import { type AsOf, hadCome } from "../../../base/time.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { endOf, holdsAt, startOf } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { type Metadata, withMetadata } from "../../../knowledge/metadata.ts";
import type { Document } from "../indexes/documents.ts";
import { labelTerm } from "../indexes/labels.ts";
import { idsIn, readPostings } from "../indexes/postings.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import type { DocumentScope } from "./bm25.ts";
import { datedIn, fromSource, learnedIn } from "./dated.ts";
import type { Stretch } from "./dates.ts";

/** Up to this many entities, their facts are listed beforehand. A wider filter passes enough to be applied afterwards. */
export const NARROW = 3000;

export interface FilterRequest {
  asOf?: AsOf;
  kinds?: Kind[];
  types?: string[];
  tags?: string[];
  /** Only what was said, learned or begun then. */
  during?: Stretch;
  source?: string;
  metadata?: Metadata;
  /** Facts that have ended pass too. With `asOf`, only those that held then do. */
  ended?: boolean;
}

/** A document found for a caller, with where the search would resume to find it again. */
export interface Hit {
  document: Document;
  score: number;
  why: string;
  at: [number, number];
  /** What it is best read after: the result that links to it, or the question that it answers. */
  leadIn?: string;
  /** The same on all of a search's hits. Below 0, none is likely to answer. */
  confidence?: number;
  /** It is given only because nothing in its project stands out. */
  loose?: boolean;
  /** The facts that it pairs with, and must stay above. */
  above?: number[];
  /** Since when a passage is no longer in its source. */
  removedAt?: number;
}

export interface Filter extends DocumentScope {
  passes(document: Document): boolean;
}

/** An entity passes with any of the types and any of the tags; a fact, if its subject does. */
export async function makeFilter(
  view: View,
  { asOf, kinds = [], types = [], tags = [], during, source, metadata, ended = false }: FilterRequest,
): Promise<Filter> {
  const labels = [types.map((type) => labelTerm("type", type)), tags.map((tag) => labelTerm("tag", tag))].filter(
    (terms) => terms.length > 0,
  );
  const admitted = (kinds.length > 0 ? kinds : KINDS).filter((kind) => kind !== "passage" || labels.length === 0);
  const limits = [
    labels.length > 0 ? await labelled(view, labels) : undefined,
    during && new Set(idsOf([...(await datedIn(view, during)), ...(await learnedIn(view, during, admitted))])),
    source === undefined ? undefined : new Set(await fromSource(view, source)),
    metadata && new Set(await withMetadata(view, metadata)),
  ].filter((limit) => limit !== undefined);
  const ids = limits[0] && new Set([...limits[0]].filter((id) => limits.every((limit) => limit.has(id))));
  const isInTime = (fact: Fact): boolean =>
    asOf === undefined ? startOf(fact) < endOf(fact) && (ended || endOf(fact) > view.now) : holdsAt(fact, asOf);
  return {
    kinds: admitted,
    ids,
    passes(document) {
      if (!admitted.includes(document.kind) || ids?.has(document.id) === false) return false;
      if (document.kind === "passage")
        return !asOf || hadCome(document.passage.date, document.passage.date_ms ?? Number.NEGATIVE_INFINITY, asOf);
      if (document.kind === "fact" && !isInTime(document.fact)) return false;
      const { entity } = document;
      const own = (): string[] => [
        labelTerm("type", entity.type),
        ...tagsOf(entity).map((tag) => labelTerm("tag", tag)),
      ];
      return labels.every((terms) => own().some((term) => terms.includes(term)));
    },
  };
}

async function labelled(view: View, labels: string[][]): Promise<Set<number> | undefined> {
  const postings = await readPostings(view, labels.flat());
  const [first = new Set<number>(), second = first] = labels.map(
    (terms) => new Set(terms.flatMap((term) => idsIn(postings.get(term)))),
  );
  const entities = [...first].filter((id) => second.has(id));
  if (entities.length > NARROW) return undefined;
  const facts = await view.open("facts").clearSelect().select("id").where("subject_id", "in", entities).execute();
  return new Set([...entities, ...facts.map((fact) => fact.id)]);
}
