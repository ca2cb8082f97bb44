// Random calls. The pools are small, so that calls keep meeting each other's names, facts and dates.
import fc from "fast-check";
import { SINGLE_VALUED } from "./graph.ts";

export const NAMES = ["Ada", "Bo", "Cy", "Di"];
export const DATES = ["2010", "2015", "2020", "2200"].map((year) => new Date(year).toISOString());

const name = fc.constantFrom(...NAMES);
const text = fc.constantFrom("likes tea", "keeps bees", "plays chess");
const type = fc.constantFrom("person", "place");
const tags = fc.subarray(["red", "blue"]);
const date = fc.constantFrom(...DATES);
const relation = fc.constantFrom("knows", SINGLE_VALUED, SINGLE_VALUED);

/** Stands for a fact id or a change: how many to count back from the newest. */
const recent = fc.nat(7);

const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const rarely = (value) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, value);
const few = (item, maxLength = 2) => fc.array(item, { minLength: 1, maxLength });
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const edit = (action, fields) => record({ action: fc.constant(action), ...fields });
const step = (weight, tool, input) => ({
  weight,
  arbitrary: record({ tool: fc.constant(tool), input: record(input) }),
});

const common = {
  about: name,
  type: rarely(type),
  tags: rarely(tags),
  validFrom: maybe(date),
  validUntil: rarely(date),
};
const fact = fc.oneof(record({ ...common, text }), { arbitrary: record({ ...common, relation, to: name }), weight: 2 });
const link = record({ from: name, to: name, relationType: relation });

const revision = fc.oneof(
  edit("correct", { id: recent, text }),
  edit("correct", { id: recent, relation: maybe(relation), to: name }),
  edit("correct", { id: recent, validFrom: date }),
  edit("end", { id: recent, validUntil: maybe(date) }),
  edit("rename", { name, newName: name }),
  edit("retype", { name, type }),
  edit("tag", { name, addTags: tags, removeTags: tags }),
  edit("merge", { name, into: name }),
);

const call = fc.oneof(
  step(8, "remember", { facts: few(fact, 3) }),
  step(7, "revise", { edits: fc.oneof({ arbitrary: few(revision, 1), weight: 4 }, few(revision)) }),
  step(2, "forget", { ids: fc.array(recent, { maxLength: 2 }), names: fc.array(name, { maxLength: 1 }) }),
  step(2, "create_entities", { entities: few(record({ name, entityType: type, observations: few(text) })) }),
  step(2, "create_relations", { relations: few(link) }),
  step(2, "add_observations", { observations: few(record({ entityName: name, contents: few(text) })) }),
  step(1, "delete_entities", { entityNames: few(name) }),
  step(2, "delete_observations", { deletions: few(record({ entityName: name, observations: few(text, 4) }), 4) }),
  step(2, "delete_relations", { relations: few(link, 4) }),
  step(10, "undo", { change: recent, cascade: fc.boolean() }),
  step(2, "undo", { change: fc.constant(0), cascade: fc.constant(false) }),
  step(1, "undo", { since: recent }),
);

/** Each step is a call, and a date at which to compare the graphs after it. */
export const steps = fc.array(fc.tuple(call, date), { maxLength: 40, size: "max" });
