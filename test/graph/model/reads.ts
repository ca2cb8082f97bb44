// What the reads must answer.
import { holdsAt, iso } from "./graph.ts";

export function readGraph(graph, now) {
  const facts = graph.all("fact").filter((fact) => holdsAt(fact, now));
  const nameOf = (key) => graph.get(key).name;
  return {
    entities: graph
      .all("entity")
      .filter((entity) => !entity.hidden)
      .map(({ key, name, type }) => ({
        name,
        entityType: type,
        observations: facts.filter((fact) => fact.subject === key && !fact.relation).map((fact) => fact.text),
      })),
    relations: facts
      .filter((fact) => fact.relation)
      .map((fact) => ({ from: nameOf(fact.subject), to: nameOf(fact.object), relationType: fact.relation })),
  };
}

/** A fact's `id` is the model's key for it. */
/** With no time: what holds now, and what is to come. */
export function open(graph, names, asOf?: number) {
  const time = asOf ?? Date.now();
  const show = ({ key, subject, text, relation, object, from, until }) => ({
    id: key,
    about: graph.get(subject).name,
    text,
    relation,
    to: graph.get(object)?.name,
    validFrom: iso(from),
    validUntil: iso(until),
    ended: until <= Date.now() || undefined,
    upcoming: from > Date.now() || undefined,
  });
  const missing = names.filter((name) => graph.candidates(name).length !== 1);
  const found = new Set(names.filter((name) => !missing.includes(name)).map((name) => graph.resolve(name)));
  const entities = [...found].map((entity) => {
    const all = graph.touching("fact", entity);
    const facts = all.filter(
      (fact) => holdsAt(fact, time) || (asOf === undefined && fact.until > Math.max(time, fact.from)),
    );
    const endedFacts = all.filter((fact) => fact.until <= time).length || undefined;
    return { name: entity.name, type: entity.type, tags: entity.tags, facts: facts.map(show), endedFacts };
  });
  return { entities, missing };
}
