import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { SHARED, sparingShared } from "../attached/undo.ts";
import { absorbing } from "../entities.ts";
import { endOf, factKey, overlap, sameClaim } from "../facts.ts";
import { changesById } from "../journal.ts";
import { jointRank } from "../rules.ts";
import type { Change, Entity, Fact, Table, Version, Versioned } from "../schema.ts";
import { cell, cells, rowsWith } from "../table.ts";
import type { Writer } from "../writer.ts";
import { writerKey } from "../writers.ts";
import { type Effect, fallenAway, goingIn, lastVersions } from "./effects.ts";
import { rebase } from "./rebase.ts";

/** What to reverse of a change so that all of its work goes, and what other writers have done since stays. */
export async function workAround(tx: Writer, change: Change, given: Effect[]): Promise<Effect[]> {
  const plan = new Plan(tx);
  for (const effect of given) plan.effects.set(effect.table, await rebase(tx, effect));

  // Quotes and masks mean nothing without their passage, whoever made them.
  const passages = idsOf(goingIn(plan.of("passages")));
  for (const table of ["evidence", "masks"] as const) plan.take(table, await tx.find(table, "passage_id", passages));
  plan.take("lost_quotes", await tx.find("lost_quotes", "fact_id", idsOf(goingIn(plan.of("facts")))));
  plan.take("restatements", await tx.find("restatements", "learned_in", [change.id]));

  for (const table of SHARED) await plan.revive(table);
  await joinNamesakes(tx, plan);
  await joinTwins(tx, plan);
  const effects = await sparingShared(tx, [...plan.effects.values()], SHARED);
  const own = given.find(({ table }) => table === "facts");
  const facts = effects.find(({ table }) => table === "facts");
  if (own && facts) await spareHandovers(tx, own, facts);
  return effects;
}

/** A fact that the change ended stays ended while the successor that it gave stays. */
async function spareHandovers(tx: Writer, own: Effect, planned: Effect): Promise<void> {
  const before = byId(own.closed as Fact[]);
  const ended = (own.added as Fact[]).filter((fact) => endOf(fact) < endOf(before.get(fact.id) ?? fact));
  const successors = groupBy(goingIn(own) as Fact[], (fact) => `${fact.subject_id} ${fact.valid_from}`);
  const heirsOf = (fact: Fact): Fact[] => {
    const all = successors.get(`${fact.subject_id} ${fact.valid_until}`) ?? [];
    // Which of one call's facts replaced it is not recorded. One of the same relation is taken to have, or else any.
    const inLine = all.filter(({ predicate }) => predicate === fact.predicate);
    return inLine.length > 0 ? inLine : all;
  };
  const going = byId(goingIn(planned));
  const now = byId(await tx.find("facts", "id", distinct(idsOf(ended.flatMap(heirsOf)))));
  const stays = ({ id, key }: Fact): boolean => !going.has(id) && now.get(id)?.key === key;
  const spared = byId(ended.filter((fact) => heirsOf(fact).some(stays)));
  planned.added = planned.added.filter(({ id }) => !spared.has(id));
  planned.closed = planned.closed.filter(({ id }) => !spared.has(id));
}

/** A returning entity whose name another has taken joins that one, with all that returns with it. */
async function joinNamesakes(tx: Writer, plan: Plan): Promise<void> {
  const returning = byId(plan.returning("entities"));
  const absent = [...returning.values(), ...(await lastVersions(tx, "entities", await plan.missing("entities")))];
  const present = await plan.untouched("entities", "name_key", cells(absent, "name_key"));
  const named = new Map(present.map((entity) => [entity.name, entity]));
  const heirs = new Map<number, number>();
  for (const entity of absent as Entity[]) {
    const heir = named.get(entity.name);
    if (!heir) continue;
    heirs.set(entity.id, heir.id);
    if (returning.has(entity.id) && !entity.hidden) plan.edit("entities", heir, absorbing(heir, entity));
  }
  plan.redirect("entities", heirs);
}

/** A returning fact that someone has stated anew becomes a restatement of theirs. */
async function joinTwins(tx: Writer, plan: Plan): Promise<void> {
  const returning = plan.returning("facts");
  const alike = groupBy(await plan.untouched("facts", "key", cells(returning, "key")), (fact) => fact.key);
  const learned = byId(await changesById(tx, cells(returning, "learned_in")));
  const heirs = new Map<number, number>();
  for (const fact of returning) {
    const twin = alike.get(fact.key)?.find((other) => sameClaim(other, fact) && overlap(other, fact));
    if (!twin) continue;
    heirs.set(fact.id, twin.id);
    const { source, standing, rule, learned_in } = fact;
    plan.edit("facts", twin, jointRank(twin, fact));
    const writer = writerKey(learned.get(learned_in)?.connection ?? "");
    const content = { fact_id: twin.id, writer, source, standing, rule, learned_in };
    plan.of("restatements").closed.push({ ...content, id: tx.nextId(), origin: learned_in } as unknown as Version);
  }
  plan.redirect("facts", heirs);
}

/** The effects to reverse, while they are being reshaped. */
class Plan {
  readonly effects = new Map<Table, Effect>();
  readonly #tx: Writer;

  constructor(tx: Writer) {
    this.#tx = tx;
  }

  of(table: Table): Effect {
    const effect = this.effects.get(table) ?? { table, added: [], closed: [] };
    this.effects.set(table, effect);
    return effect;
  }

  /** The rows that are absent, and would come back. */
  returning<T extends Table>(table: T): Versioned[T][] {
    const present = byId(this.of(table).added);
    return this.of(table).closed.filter(({ id }) => !present.has(id)) as Versioned[T][];
  }

  async untouched<T extends Table>(table: T, column: string, values: string[]): Promise<Versioned[T][]> {
    const touched = byId(this.of(table).added);
    return (await rowsWith(this.#tx, table, column, values)).filter(({ id }) => !touched.has(id)) as Versioned[T][];
  }

  take(table: Table, rows: Version[]): void {
    const effect = this.of(table);
    effect.added = [...byId([...effect.added, ...rows]).values()];
  }

  edit<Row extends Version>(table: Table, row: Row, patch: Partial<Row>): void {
    const effect = this.of(table);
    if (Object.entries(patch).every(([column, value]) => cell(row, column) === value)) return;
    effect.added.push(row);
    effect.closed.push({ ...row, ...patch, origin: this.#tx.changeId });
  }

  /** The rows that returning ones point at, and that neither are there nor return. */
  async missing(table: Table): Promise<number[]> {
    const wanted = distinct(this.#pointers(table).flatMap(([{ closed }, column]) => cells<number>(closed, column)));
    const there = byId([...this.of(table).closed, ...(await rowsWith(this.#tx, table, "id", wanted))]);
    return wanted.filter((id) => !there.has(id));
  }

  /** What went only because no one needed it comes back, now that someone does. */
  async revive(table: Table): Promise<void> {
    const effect = this.of(table);
    effect.closed = [...effect.closed, ...(await fallenAway(this.#tx, table, await this.missing(table))).values()];
  }

  /** Leaves some rows absent, and points what returns at their heirs. It keeps its `origin`, as it is the same work. */
  redirect(table: Table, heirs: Map<number, number>): void {
    this.of(table).closed = this.of(table).closed.filter(({ id }) => !heirs.has(id));
    for (const [effect, column] of this.#pointers(table)) {
      effect.closed = effect.closed.map((row) => {
        const heir = heirs.get(cell(row, column));
        if (heir === undefined) return row;
        const moved = { ...row, [column]: heir };
        return effect.table === "facts" ? { ...moved, key: factKey(moved as Fact) } : moved;
      });
    }
  }

  #pointers(table: Table): [Effect, string][] {
    return this.#tx.tables.flatMap(({ name, references }) =>
      references.filter(([, target]) => target === table).map(([column]): [Effect, string] => [this.of(name), column]),
    );
  }
}
