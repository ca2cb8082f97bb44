// What the memory profile's writes do: names are exact, nothing supersedes anything, and only what holds now counts.
import { holdsAt, Refusal, sameClaim } from "./graph.ts";

const holding = (graph, claim, now) => graph.all("fact").filter((fact) => sameClaim(fact, claim) && holdsAt(fact, now));

function addOnce(graph, claim, now) {
  if (holding(graph, claim, now).length === 0) graph.addFact(claim);
}

function endpoint(graph, name) {
  return graph.named(name) ?? graph.add("entity", { name, type: "", tags: [], hidden: true });
}

export const profileWrites = {
  create_entities(graph, { entities }, now) {
    for (const { name, entityType, observations } of entities) {
      if (graph.visible(name)) continue;
      const { key } = graph.createEntity(name, entityType);
      for (const text of observations) addOnce(graph, { subject: key, text }, now);
    }
  },

  create_relations(graph, { relations }, now) {
    for (const { from, to, relationType: relation } of relations) {
      addOnce(graph, { subject: endpoint(graph, from).key, relation, object: endpoint(graph, to).key }, now);
    }
  },

  add_observations(graph, { observations }, now) {
    for (const { entityName, contents } of observations) {
      const entity = graph.visible(entityName);
      if (!entity) throw new Refusal("no such entity");
      for (const text of contents) addOnce(graph, { subject: entity.key, text }, now);
    }
  },

  delete_entities(graph, { entityNames }) {
    for (const entity of entityNames.flatMap((name) => graph.named(name) ?? [])) graph.removeEntity(entity);
  },

  delete_observations(graph, { deletions }, now) {
    for (const { entityName, observations } of deletions) {
      const subject = graph.visible(entityName)?.key;
      for (const text of observations) graph.remove(holding(graph, { subject, text }, now));
    }
  },

  delete_relations(graph, { relations }, now) {
    for (const { from, to, relationType: relation } of relations) {
      graph.forget(holding(graph, { subject: graph.named(from)?.key, relation, object: graph.named(to)?.key }, now));
    }
  },
};
