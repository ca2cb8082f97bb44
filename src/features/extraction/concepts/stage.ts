import { byId, distinct, groupBy } from "../../../base/lists.ts";
import { clip, foldCase, squeeze, toStorable } from "../../../base/text.ts";
import { endsOf, predicateHead } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { inBatches } from "../batches.ts";
import type { Concept, Element } from "../extractor.ts";
import type { Results, Run, StageContext } from "../run.ts";
import { addConcepts, type NewConcept } from "./add.ts";
import { conceptsInUse, formsOf, spellingsOf } from "./labels.ts";

const FACTS_A_STEP = 100;
const MOST_CONTEXT = 3;
const MOST_CONCEPTS = 8;
/** A longer label is a model's sentence, not a concept. */
const LONGEST_LABEL = 80;
const LONGEST_SHOWN = 400;

interface ConceptSubject extends Element {
  target: NewConcept["elements"][number];
  /** The first fact that has it. */
  fact: Fact;
}

/** Puts the ends and predicates of a run's facts under concepts, unless they have some already. */
export function conceptStage(context: StageContext<unknown>): Promise<Results["CONCEPTS"]> {
  const { read, extractor, calls, run } = context;
  const plan = { message: "Finding concepts", size: FACTS_A_STEP, zero: { concepts: 0, links: 0 } };
  return inBatches(context, plan, async (facts) => {
    const asked = await read((view) => unfiled(view, facts));
    const elements = asked.map(({ name, role, type, context }) => ({ name, role, type, context }));
    const found = asked.length > 0 ? await extractor.conceptualise(elements, calls, await read(conceptsInUse)) : [];
    return (tx) => file(tx, run, asked, found);
  });
}

async function unfiled(view: View, facts: Fact[]): Promise<ConceptSubject[]> {
  const ends = await endsOf(view, facts);
  const predicates = distinct(facts.map(({ predicate }) => predicate)).map(predicateHead);
  const filed = new Set([
    ...(await view.find("concept_links", "entity_id", [...ends.keys()])).map((link) => link.entity_id),
    ...(await view.find("concept_links", "predicate", predicates)).map((link) => link.predicate),
  ]);
  const asked = new Map<number | string, ConceptSubject>();

  for (const fact of facts) {
    const [subject, object, predicate] = [ends.get(fact.subject_id), ends.get(fact.object_id ?? 0), fact.predicate];
    if (!subject || !object || predicate === null) continue;
    const statement = clip(`${subject.name} ${predicate.replaceAll("_", " ")} ${object.name}`, LONGEST_SHOWN);
    const note = (key: number | string, element: Omit<ConceptSubject, "context" | "fact">): void => {
      if (filed.has(key)) return;
      const one = asked.get(key) ?? { ...element, name: clip(element.name, LONGEST_SHOWN), context: [], fact };
      if (one.context.length < MOST_CONTEXT) one.context.push(statement);
      asked.set(key, one);
    };
    for (const { id, name, type } of [subject, object].filter(({ hidden }) => !hidden))
      note(id, { name, type, role: foldCase(type) === "event" ? "event" : "entity", target: { entityId: id } });
    note(predicateHead(predicate), { name: predicate, role: "predicate", target: { predicate } });
  }
  return [...asked.values()];
}

async function file(tx: Writer, run: Run, asked: ConceptSubject[], found: Concept[]): Promise<Results["CONCEPTS"]> {
  // A fact may have been forgotten, or its ends merged away, while the extractor was at work.
  const facts = byId(await tx.find("facts", "id", distinct(asked.map(({ fact }) => fact.id))));
  const answers = groupBy(found, ({ element }) => element);
  const concepts = asked.flatMap(({ name, target, fact }, index): NewConcept[] => {
    if (facts.get(fact.id)?.key !== fact.key) return [];
    return (answers.get(index) ?? [])
      .map(({ concept, level, confidence }) => ({
        concept: squeeze(toStorable(concept)),
        level,
        confidence: confidence !== undefined && confidence >= 0 && confidence <= 1 ? confidence : undefined,
        source: run.source ?? fact.source ?? tx.project.name,
        sourceType: run.sourceType ?? "thread",
        elements: [target],
      }))
      .filter(({ concept }) => concept !== "" && concept.length <= LONGEST_LABEL)
      .filter(({ concept }) => "predicate" in target || !formsOf(name).includes(foldCase(concept)))
      .slice(0, MOST_CONCEPTS);
  });
  const spellings = await spellingsOf(tx, distinct(concepts.map(({ concept }) => concept)));
  return addConcepts(
    tx,
    concepts.map((one) => ({ ...one, concept: spellings.get(one.concept) ?? one.concept })),
  );
}
