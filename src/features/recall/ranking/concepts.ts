import { distinct, groupBy } from "../../../base/lists.ts";
import { predicateHead } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import { factsUnderConcepts } from "../../concepts/index.ts";
import { loadDocuments } from "../indexes/documents.ts";
import { idsIn } from "../indexes/postings.ts";
import { termsOf } from "../words/terms.ts";
import type { Pool } from "./pool.ts";
import type { Question } from "./question.ts";

/** Of the concepts that share most words with the question, this many are read. */
const MOST_CONCEPTS = 12;
const MOST_FACTS = 100;
/** Coming under a concept counts for this much of having its words. */
const STRENGTH = 0.7;

interface Named {
  id: number;
  name: string;
  /** The words of the question that name it. */
  words: number[];
}

/** Adds the facts under the concepts that the question names, and credits them with the words that do so. */
export async function addUnderConcepts(view: View, pool: Pool, question: Question): Promise<void> {
  const concepts = question.concepts.length > 0 ? await namedConcepts(view, question) : [];
  if (concepts.length === 0) return;
  const most = Math.ceil(MOST_FACTS / concepts.length);
  for (const { id } of concepts)
    await pool.add((await factsUnderConcepts(view, [id], most)).map((fact) => ({ id: fact.id, kind: "fact" })));

  const facts = [...pool.candidates.values()].flatMap((candidate) => {
    if (candidate.document.kind !== "fact") return [];
    const { subject_id, object_id, predicate } = candidate.document.fact;
    return { candidate, ends: distinct([subject_id, object_id]), predicate: predicate && predicateHead(predicate) };
  });
  const links = groupBy(
    [
      ...(await view.find("concept_links", "entity_id", distinct(facts.flatMap(({ ends }) => ends)))),
      ...(await view.find("concept_links", "predicate", distinct(facts.map(({ predicate }) => predicate)))),
    ],
    (link) => link.entity_id ?? link.predicate,
  );
  for (const { candidate, ends, predicate } of facts) {
    const under = [...ends, predicate].flatMap((element) => links.get(element) ?? []).map((link) => link.concept_id);
    for (const { name, words } of concepts.filter(({ id }) => under.includes(id))) {
      for (const index of words.filter((index) => !candidate.words[index])) {
        candidate.words[index] = STRENGTH * (question.words[index]?.share ?? 0);
        candidate.concept ??= name;
      }
    }
  }
}

/** The concepts of which the question has a whole name. */
async function namedConcepts(view: View, { bm25, words, concepts }: Question): Promise<Named[]> {
  const terms = words.flatMap((word) => word.weighed);
  const best = bm25.best(terms, { kinds: ["entity"], ids: new Set(idsIn(concepts)) }, MOST_CONCEPTS, 0);
  const documents = await loadDocuments(view, best);
  const asked = new Set(words.flatMap((word) => word.terms));
  return best.flatMap(({ id }) => {
    const names = (documents.get(id)?.names ?? "").split("\n").map((name) => name.replace(/ \(concept[ \d]*\)$/, ""));
    const said = names
      .map((name) => termsOf(name))
      .find((own) => own.length > 0 && own.every((term) => asked.has(term)));
    if (!said) return [];
    const naming = words.flatMap((word, index) => (word.terms.some((term) => said.includes(term)) ? index : []));
    return { id, name: names[0] ?? "", words: naming };
  });
}
