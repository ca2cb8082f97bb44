// What the native writes do. Each takes the tool's input, with the model's keys for fact ids, and the time of the call.
import { overlap, Refusal, SINGLE_VALUED, sameClaim } from "./graph.ts";
import { assertClaim, endAt, rivals, settle } from "./timeline.ts";

const UNTYPED = "thing";

const union = (a, b) => [...new Set([...a, ...b])];
const timeOf = (text) => (text === undefined ? undefined : Date.parse(text));

function need(row) {
  if (!row) throw new Refusal("no such entity or fact");
  return row;
}

function checkPeriod({ from, until }) {
  if (until < from) throw new Refusal("it would end before it began");
}

function ensureEntity(graph, name, type = UNTYPED, tags = []) {
  const entity = graph.resolve(name);
  if (!entity) return graph.createEntity(name, type, tags);
  return graph.edit(entity, { type: entity.type === UNTYPED ? type : entity.type, tags: union(entity.tags, tags) });
}

/** Removes `entity` and hands its facts to `into`, joining those that then say the same at the same time. */
function absorb(graph, entity, into, now) {
  const swap = (key) => (key === entity.key ? into.key : key);
  const moved = graph.touching("fact", entity).map((fact) => {
    const ends = { subject: swap(fact.subject), object: swap(fact.object) };
    const twin = graph.all("fact").find((other) => sameClaim(other, { ...fact, ...ends }) && overlap(other, fact));
    if (!twin) return graph.edit(fact, ends);
    graph.remove([fact]);
    return graph.edit(twin, {
      from: Number.isFinite(fact.from) ? Math.min(twin.from, fact.from) : twin.from,
      until: Math.max(twin.until, fact.until),
    });
  });
  graph.remove([entity]);
  for (const fact of moved) if (fact.relation === SINGLE_VALUED) settle(graph, fact, now);
}

const actions = {
  correct(graph, { id, text, relation, to, validFrom }, now) {
    const wrong = need(graph.get(id));
    const patch = { from: timeOf(validFrom) ?? wrong.from };
    if (text !== undefined) Object.assign(patch, { text, relation: undefined, object: undefined });
    if (relation !== undefined || to !== undefined) {
      const object = to === undefined ? need(wrong.object) : need(graph.resolve(to)).key;
      Object.assign(patch, { text: undefined, relation: need(relation ?? wrong.relation), object });
    }
    const right = graph.edit(wrong, patch);
    checkPeriod(right);
    if (rivals(graph, right).some((other) => sameClaim(other, right) && overlap(other, right))) {
      throw new Refusal("it would repeat another fact");
    }
    if (right === wrong) return;
    if (!sameClaim(wrong, right)) graph.reopenEndedBy([wrong]);
    // A value that the wrong start ended lasts until the right one.
    if (wrong.relation === SINGLE_VALUED && right.relation === SINGLE_VALUED && right.from > wrong.from) {
      for (const other of rivals(graph, right).filter(({ until }) => until === wrong.from)) {
        settle(graph, graph.edit(other, { until: right.from }), now);
      }
    }
    settle(graph, right, now);
  },

  end(graph, { id, validUntil }, now) {
    const fact = need(graph.get(id));
    if (validUntil === undefined) return endAt(graph, fact, now);
    const ended = graph.edit(fact, { until: timeOf(validUntil) });
    checkPeriod(ended);
    if (ended.until > fact.until) settle(graph, ended, now);
  },

  rename(graph, { name, newName }, now) {
    const entity = need(graph.resolve(name));
    const holder = graph.named(newName);
    if (holder && holder !== entity && !holder.hidden) throw new Refusal("the name is taken");
    if (entity.name === newName) return;
    const aliases = graph.touching("alias", entity);
    graph.remove(aliases.filter((alias) => alias.name === newName));
    if (aliases.every((alias) => alias.name !== entity.name))
      graph.add("alias", { name: entity.name, subject: entity.key });
    graph.edit(entity, { name: newName });
    if (holder?.hidden) absorb(graph, holder, entity, now);
  },

  retype(graph, { name, type }) {
    graph.edit(need(graph.resolve(name)), { type });
  },

  tag(graph, { name, addTags, removeTags }) {
    const entity = need(graph.resolve(name));
    graph.edit(entity, { tags: union(entity.tags, addTags).filter((tag) => !removeTags.includes(tag)) });
  },

  merge(graph, { name, into }, now) {
    const [entity, survivor] = [need(graph.resolve(name)), need(graph.resolve(into))];
    if (entity === survivor) return;
    for (const alias of graph.touching("alias", entity)) graph.edit(alias, { subject: survivor.key });
    graph.add("alias", { name: entity.name, subject: survivor.key });
    ensureEntity(graph, survivor.name, entity.type, entity.tags);
    absorb(graph, entity, survivor, now);
  },
};

export const nativeWrites = {
  remember(graph, { facts }, now) {
    return facts.map(({ about, type, tags, text, relation, to, validFrom, validUntil }) => {
      const period = { from: timeOf(validFrom), until: timeOf(validUntil) };
      checkPeriod(period);
      const subject = ensureEntity(graph, about, type, tags).key;
      const object = to && ensureEntity(graph, to).key;
      return assertClaim(graph, { subject, text, relation, object }, period, now);
    });
  },

  revise(graph, { edits }, now) {
    for (const edit of edits) actions[edit.action](graph, edit, now);
  },

  forget(graph, { ids, names }) {
    const entities = names.flatMap((name) => graph.resolve(name) ?? []);
    graph.forget(ids.flatMap((id) => graph.get(id) ?? []));
    for (const entity of entities) graph.removeEntity(entity);
  },
};
