// Several writers. The model knows no rows: a claim holds while someone's statement of it is neither undone nor forgotten.
import fc from "fast-check";
import { expect } from "vitest";

export const WRITERS = 3;
const NAMES = ["Ada", "Bo"];

const name = fc.constantFrom(...NAMES);
const claim = fc.oneof(
  fc.record({ about: name, text: fc.constantFrom("likes tea", "keeps bees") }),
  fc.record({ about: name, relation: fc.constant("knows"), to: name }),
);
const step = (weight, action, fields = {}) => ({
  weight,
  arbitrary: fc.record({ action: fc.constant(action), writer: fc.nat(WRITERS - 1), pick: fc.nat(7), ...fields }),
});

export const teamSteps = fc.array(
  fc.oneof(
    step(10, "say", { claims: fc.array(claim, { minLength: 1, maxLength: 2 }) }),
    step(2, "forget", { name }),
    step(1, "reject"),
    step(5, "undo"),
    step(2, "undoChat"),
    step(2, "redo"),
  ),
  { maxLength: 24, size: "max" },
);

const lineOf = ({ about, text, relation, to }) => `${about}: ${text ?? `${relation} ${to}`}`;

export class TeamTrial {
  #owner;
  #writers;
  #suffix;
  /** Each has its writer, and the statements that it made or forgot. */
  #changes = [];
  #undone = new Set();
  #rejected = new Set();
  /** The last step, if it was an undo. */
  #undo;

  constructor(owner, writers, number) {
    this.#owner = owner;
    this.#writers = writers;
    this.#suffix = ` ${number}`;
  }

  /** Makes the call, and says what came of it. */
  step(given) {
    const undo = this.#undo;
    this.#undo = undefined;
    return this[given.action](given, undo);
  }

  async say({ writer, claims }) {
    const facts = claims.map((one) => ({
      ...one,
      about: one.about + this.#suffix,
      to: one.to && one.to + this.#suffix,
    }));
    const live = this.#live();
    const made = [...new Map(facts.map((fact) => [lineOf(fact), fact]))]
      .filter(([line]) => !this.#rejected.has(line) && !live.some((old) => old.line === line && old.writer === writer))
      .map(([line, { about, to }]) => ({ line, ends: [about, to], writer }));
    const { change } = await this.#writers[writer].call("remember", { facts });
    expect(change !== undefined, "whether a change is recorded").toBe(made.length > 0);
    if (!change) return "repeat";
    this.#changes.push({ id: change, writer, made, forgot: [] });
    return made.every(({ line }) => live.some((old) => old.line === line)) ? "restate" : "say";
  }

  async forget({ writer, name }) {
    const forgot = this.#live().filter(({ ends }) => ends.includes(name + this.#suffix));
    const { change } = await this.#writers[writer].call("forget", { names: [name + this.#suffix] });
    if (change) this.#changes.push({ id: change, writer, made: [], forgot, name: name + this.#suffix });
    return change && "forget";
  }

  async reject({ pick }) {
    const facts = await this.#facts();
    const fact = facts[pick % facts.length];
    if (!fact) return "skipped";
    await this.#owner.call("reject", { ids: [fact.id] });
    this.#rejected.add(lineOf(fact));
    return "reject";
  }

  async undo({ pick }) {
    const standing = this.#changes.filter(({ id }) => !this.#undone.has(id));
    const target = standing.at(-1 - (pick % standing.length));
    if (!target) return "skipped";
    return (await this.#takeBack(target.writer, { changes: [target.id], cascade: true }, [target])) && "undo";
  }

  async undoChat({ writer }) {
    const own = this.#changes.filter((change) => change.writer === writer && !this.#undone.has(change.id));
    return (await this.#takeBack(writer, { connection: this.#writers[writer].connection }, own)) && "undo chat";
  }

  async redo(_, undo) {
    if (!undo) return "skipped";
    await this.#owner.call("undo", { changes: [undo.change] });
    for (const id of undo.undone) this.#undone.delete(id);
    return "redo";
  }

  async compare() {
    const lines = (await this.#facts()).map(lineOf);
    expect(lines.sort()).toEqual([...new Set(this.#live().map(({ line }) => line))].sort());
  }

  /** The owner's undo, which may take no other writer's change. */
  async #takeBack(writer, input, targets) {
    if (targets.some(({ forgot }) => forgot.some(({ line }) => this.#rejected.has(line)))) return undefined;
    if (targets.some((target) => this.#needsForgotten(target))) return undefined;
    const { change, undone } = await this.#owner.call("undo", input);
    // Changes that cancel each other out are left as they are.
    if (!change) return undefined;
    expect(undone).toEqual(expect.arrayContaining(targets.map(({ id }) => id)));
    expect(undone.map((id) => this.#changes.find((other) => other.id === id)?.writer)).toEqual(
      undone.map(() => writer),
    );
    for (const id of undone) this.#undone.add(id);
    this.#undo = { change, undone };
    return change;
  }

  /** A relation cannot return to an end that another writer has forgotten since. */
  #needsForgotten(target) {
    return this.#changes
      .slice(this.#changes.indexOf(target))
      .filter(
        ({ id, writer, name }) => name && name !== target.name && writer !== target.writer && !this.#undone.has(id),
      )
      .some(({ name }) => target.forgot.some(({ ends }) => ends.includes(name)));
  }

  #live() {
    const standing = this.#changes.filter(({ id }) => !this.#undone.has(id));
    const forgotten = new Set(standing.flatMap(({ forgot }) => forgot));
    return standing.flatMap(({ made }) => made).filter((one) => !forgotten.has(one) && !this.#rejected.has(one.line));
  }

  async #facts() {
    const { entities } = await this.#owner.call("open", { names: NAMES.map((one) => one + this.#suffix) });
    return [...new Map(entities.flatMap(({ facts }) => facts.map((fact) => [fact.id, fact]))).values()];
  }
}
