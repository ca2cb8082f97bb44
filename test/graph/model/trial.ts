import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { textOf } from "../../support/connect.ts";
import { Refusal } from "./graph.ts";
import { cascade, obstacles, State, suspects } from "./journal.ts";
import { nativeWrites } from "./native.ts";
import { profileWrites } from "./profile.ts";
import { open, readGraph } from "./reads.ts";
import { NAMES } from "./steps.ts";

const countBack = (items, steps) => items.at(-1 - (steps % items.length));

/** A copy of a tool's input with its fact ids replaced. */
function mapFactIds(input, replace) {
  return JSON.parse(JSON.stringify(input), (field, value) => {
    if (field === "ids") return value.map(replace);
    return field === "id" ? replace(value) : value;
  });
}

/** One sequence of calls, made on both the servers and the model. Trials share a project, so each has its own names. */
export class Trial {
  #native;
  #profile;
  #suffix;
  #state = new State();
  #changes = [];
  #newestId;
  /** The model's key for each fact id, from the first time that the server shows it. */
  #keys = new Map();

  static async start(servers, number) {
    const trial = new Trial(servers, number);
    await trial.#newChange();
    return trial;
  }

  constructor({ native, profile }, number) {
    this.#native = native;
    this.#profile = profile;
    this.#suffix = ` ${number}`;
  }

  /** Makes the call, and says what came of it. */
  async step({ tool, input }) {
    if (tool !== "undo") return this.#write(tool, this.#withOwnNames(input));
    if (this.#changes.length === 0) return "skipped";
    if ("since" in input) return this.#undoSince(countBack(this.#changes, input.since));
    return this.#undo(countBack(this.#changes, input.change), input.cascade);
  }

  async undoEverything() {
    if (this.#changes.length > 0) await this.#undoSince(this.#changes[0]);
  }

  async compareProfile() {
    const { entities, relations } = await this.#profile.call("read_graph");
    expect({
      entities: entities.filter(({ name }) => name.endsWith(this.#suffix)),
      relations: relations.filter(({ from }) => from.endsWith(this.#suffix)),
    }).toEqual(readGraph(this.#state.graph, Date.now()));
  }

  async compareNative(asOf?: string) {
    const names = this.#withOwnNames(NAMES);
    const { entities, missing } = await this.#native.call("open", { names, asOf, maxTokens: 20_000 });
    const expected = open(this.#state.graph, names, asOf ? Date.parse(asOf) : undefined);
    for (const { facts } of expected.entities) if (facts.length > 20) facts.reverse();
    for (const [index, entity] of entities.entries()) {
      if (entity.facts.some(({ outdatedBy }) => outdatedBy))
        this.#reorder(entity, expected.entities[index]?.facts ?? []);
      entity.facts = entity.facts.map(({ id, writer, learnedAt, standing, outdatedBy, ...said }, place) => ({
        ...said,
        id: this.#keyFor(id, expected.entities[index]?.facts[place]?.id),
      }));
    }
    expect({ entities, missing }, `open as of ${asOf ?? "now"}`).toEqual(expected);
  }

  /** The model makes no guess at what outdates what. So this takes back what a guess moved, or brought from elsewhere. */
  #reorder(entity, expected) {
    const said = ({ about, text, relation, to, validFrom, validUntil }) =>
      JSON.stringify([about, text, relation, to, validFrom, validUntil]);
    const placeOf = (fact) =>
      expected.findIndex((one) =>
        this.#keys.has(fact.id) ? one.id === this.#keys.get(fact.id) : said(one) === said(fact),
      );
    entity.facts = entity.facts
      .filter(({ about, to }) => about === entity.name || to === entity.name)
      .sort((a, b) => placeOf(a) - placeOf(b));
  }

  async #write(tool, input) {
    const ids = [...this.#keys.keys()];
    const sent = mapFactIds(input, (steps) => countBack(ids, steps) ?? "f0");
    const reply = await (tool in nativeWrites ? this.#native : this.#profile).result(tool, sent);
    const change = await this.#newChange();

    const next = this.#state.copy();
    const modelled = mapFactIds(sent, (id) => this.#keys.get(id) ?? 0);
    let outcomes: object[] | undefined;
    try {
      outcomes = (nativeWrites[tool] ?? profileWrites[tool])(next.graph, modelled, change?.time ?? Date.now());
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      expect({ refused: reply.isError, change }, error.message).toEqual({ refused: true });
      return "refused write";
    }

    expect(reply.isError, textOf(reply)).toBeFalsy();
    if (tool in nativeWrites) expect(reply.structuredContent.change).toBe(change?.id);
    const placed = reply.structuredContent.facts?.map(({ id, status }, index) => ({
      key: this.#keyFor(id, outcomes[index].key),
      status,
    }));
    expect(placed).toEqual(outcomes);
    return this.#advance(next, change) ? tool : "empty write";
  }

  async #undo(target, cascading) {
    const input = { changes: [target.id], cascade: cascading };
    if (this.#state.undone.has(target.id)) {
      expect(await this.#native.refusal("undo", input)).toMatch(/already undone/);
      return "repeated undo";
    }
    const blocked = obstacles(this.#state, target).length > 0;
    if (blocked && !cascading) {
      // Each blocker is followed by its summary in brackets, which may name other changes.
      const words = (await this.#native.refusal("undo", input)).replace(/\(.*?\)/g, "").split(/\W+/);
      const named = this.#changes.filter((other) => other !== target && words.includes(other.id)).map(({ id }) => id);
      expect(named).not.toEqual([]);
      expect(suspects(this.#state, target, this.#changes).map(({ id }) => id)).toEqual(expect.arrayContaining(named));
      return "blocked undo";
    }

    const { change, undone } = await this.#native.call("undo", input);
    const next = this.#state.copy();
    // An undo that comes to nothing lists no changes to follow.
    const needed = cascade(next, target, this.#changes, change ? undone : this.#changes.map(({ id }) => id));
    if (change) expect(undone.toSorted()).toEqual(needed.toSorted());
    this.#advance(next, await this.#newChange());
    if (blocked) return "cascade";
    return target.after.undone.size > target.before.undone.size ? "undone undo" : "undo";
  }

  /** Whatever happened in between, this leads back to the state before `first`. */
  async #undoSince(first) {
    await this.#native.call("undo", { since: first.at });
    const next = first.before.copy();
    for (const { id } of this.#changes.slice(this.#changes.indexOf(first))) next.undone.add(id);
    this.#advance(next, await this.#newChange());
    return "undo since";
  }

  /** The journal has a new entry exactly when some row changed. */
  #advance(next, change) {
    const changed = next.graph.differences(this.#state.graph).length > 0;
    expect(change !== undefined, "whether a change is recorded").toBe(changed);
    if (!changed) return false;
    this.#changes.push({ ...change, before: this.#state, after: next });
    this.#state = next;
    return true;
  }

  /** The journal's newest entry, if it is new. Its time is the model's "now" for that call. */
  async #newChange() {
    const [newest] = (await this.#native.call("history", { limit: 1 })).changes;
    if (newest?.id === this.#newestId) return undefined;
    this.#newestId = newest.id;
    const time = Date.parse(newest.at);
    // No two changes may share a millisecond, or `since` could not tell them apart.
    while (Date.now() <= time) await sleep(1);
    return { id: newest.id, at: newest.at, time };
  }

  /** Pairs a new id with a key that has none. A changed or reused id then shows as a wrong key. */
  #keyFor(id, expected) {
    if (!this.#keys.has(id) && ![...this.#keys.values()].includes(expected)) this.#keys.set(id, expected);
    return this.#keys.get(id);
  }

  #withOwnNames(input) {
    return JSON.parse(JSON.stringify(input), (_, value) => (NAMES.includes(value) ? value + this.#suffix : value));
  }
}
