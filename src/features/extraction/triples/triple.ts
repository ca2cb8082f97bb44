import { z } from "zod";
import { byId, distinct } from "../../../base/lists.ts";
import { tryParseTime } from "../../../base/time.ts";
import { endsOf, holdingAt, holdsAt } from "../../../graph/facts.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { tripleTypeOf } from "../../../knowledge/facts/present.ts";
import { orNothing } from "../../../ops/fields.ts";
import { type PlainTriple, TRIPLE_TYPES, type TripleType } from "../extractor.ts";

export const EVENT = "event";

/** A relation with its ends named. Times are UTC milliseconds. */
export interface StoredTriple extends PlainTriple {
  id: string;
  type: TripleType;
  /** Its writer's name, if it was given no source. */
  source: string;
  sourceType?: string;
  sourceDate?: number;
  confidence?: number;
  learnedAt: number;
  changedAt: number;
  /** When it stopped holding, if it has. */
  endedAt?: number;
}

const time = orNothing(z.string().transform(tryParseTime));

/** Other writers keep properties too, so none is relied on. */
const propertiesSchema = z.object({
  tripleType: orNothing(z.enum(TRIPLE_TYPES)),
  confidence: orNothing(z.number().min(0).max(1)),
  sourceType: orNothing(z.string()),
  sourceDate: time,
  extractedAt: time,
  subjectQualified: orNothing(z.boolean()),
  objectQualified: orNothing(z.boolean()),
});

/** A triple says `Jaguar`, as its text did, where the entity is `Jaguar (company)` only to keep it from a namesake. */
const asSaid = (name: string, qualified?: boolean): string => (qualified ? name.replace(/ \([^()]*\)$/, "") : name);

/** A relation that holds now, or that was extracted: what a text says of the past is a triple too. */
export function isTriple(fact: Fact, now: number): boolean {
  return fact.predicate !== null && (holdsAt(fact, now) || tripleTypeOf(fact) !== undefined);
}

/** The facts that pass `isTriple`, for a query to narrow. */
export function tripleRows(view: View): Rows<"facts"> {
  const relations = view.open("facts").where("predicate", "is not", null);
  return relations.where((eb) => eb.or([holdingAt(view.now)(eb), eb("facts.properties", "like", '%"tripleType":"%')]));
}

export function typeByEnds(events: number): TripleType {
  return TRIPLE_TYPES[events] as TripleType;
}

/** By fact id. */
export async function loadTriples(view: View, ids: readonly number[]): Promise<Map<number, StoredTriple>> {
  const facts = await view.find("facts", "id", ids);
  const ends = await endsOf(view, facts);
  const changes = byId(await changesById(view, distinct(facts.flatMap((fact) => [fact.learned_in, fact.added_in]))));
  const triples = new Map<number, StoredTriple>();
  for (const fact of facts) {
    const [subject, object] = [ends.get(fact.subject_id), ends.get(fact.object_id ?? 0)];
    if (!subject || !object || fact.predicate === null) continue;
    const { tripleType, extractedAt, subjectQualified, objectQualified, ...properties } = propertiesSchema.parse(
      JSON.parse(fact.properties ?? "{}"),
    );
    const learned = changes.get(fact.learned_in);
    const until = fact.valid_until_ms;
    triples.set(fact.id, {
      id: view.publicId("fact", fact.id),
      subject: asSaid(subject.name, subjectQualified),
      predicate: fact.predicate,
      object: asSaid(object.name, objectQualified),
      type: tripleType ?? typeByEnds([subject, object].filter(({ type }) => type.toLowerCase() === EVENT).length),
      source: fact.source ?? learned?.client ?? "",
      ...properties,
      learnedAt: extractedAt ?? learned?.at ?? view.now,
      changedAt: changes.get(fact.added_in)?.at ?? view.now,
      endedAt: until !== null && until <= view.now ? until : undefined,
    });
  }
  return triples;
}
