import { tagsOf } from "../../../graph/entities.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import type { Document } from "../indexes/documents.ts";
import { labelTerm } from "../indexes/labels.ts";
import { idsIn, readPostings } from "../indexes/postings.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import type { DocumentScope } from "./bm25.ts";

/** Up to this many entities, their facts are listed beforehand. A wider filter passes enough to be applied afterwards. */
const NARROW = 3000;

export interface FilterRequest {
  asOf?: number;
  kinds?: Kind[];
  types?: string[];
  tags?: string[];
}

/** A document found for a caller, with where the search would resume to find it again. */
export interface Hit {
  document: Document;
  score: number;
  why: string;
  at: [number, number];
  /** What it is best read after: the result that links to it, or the question that it answers. */
  leadIn?: string;
}

export interface Filter extends DocumentScope {
  passes(document: Document): boolean;
}

/** An entity passes with any of the types and any of the tags; a fact, if its subject does. */
export async function makeFilter(
  view: View,
  { asOf, kinds = [], types = [], tags = [] }: FilterRequest,
): Promise<Filter> {
  const labels = [types.map((type) => labelTerm("type", type)), tags.map((tag) => labelTerm("tag", tag))].filter(
    (terms) => terms.length > 0,
  );
  const admitted = (kinds.length > 0 ? kinds : KINDS).filter((kind) => kind !== "passage" || labels.length === 0);
  return {
    kinds: admitted,
    ids: labels.length > 0 ? await labelled(view, labels) : undefined,
    passes(document) {
      if (!admitted.includes(document.kind)) return false;
      if (document.kind === "passage") return asOf === undefined || (document.passage.date_ms ?? asOf) <= asOf;
      if (document.kind === "fact" && !holdsAt(document.fact, asOf ?? view.now)) return false;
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
