// The graph as a map of immutable rows. An edit puts a new object under the same key, so `===` tells whether a row is
// just as it was. Times are milliseconds, infinite when unset.

/** Thrown where Cairn must refuse a call. */
export class Refusal extends Error {}

/** Declared so by the test. `lives_in` has further rules, for what is a home. */
export const SINGLE_VALUED = "works_at";

export const holdsAt = (fact, time) => fact.from <= time && time < fact.until;
export const overlap = (a, b) => Math.max(a.from, b.from) < Math.min(a.until, b.until);
export const sameClaim = (a, b) => ["subject", "text", "relation", "object"].every((field) => a[field] === b[field]);

/** Whether two facts are repeats of one claim, or values of one single-valued predicate. */
export const compete = (a, b) =>
  sameClaim(a, b) || (a.subject === b.subject && a.relation === SINGLE_VALUED && b.relation === SINGLE_VALUED);

export const iso = (time) => (Number.isFinite(time) ? new Date(time).toISOString() : undefined);

let counter = 0;

/** By fact, the ends that it has had between calls, oldest first. */
const pastEnds = new Map<number, number[]>();

export class Graph {
  rows: Map<number, object>;

  constructor(rows = []) {
    this.rows = new Map(rows);
  }

  copy() {
    for (const { key, until } of this.all("fact")) pastEnds.set(key, [...(pastEnds.get(key) ?? []), until]);
    return new Graph(this.rows);
  }

  get(key) {
    return this.rows.get(key);
  }

  all(kind) {
    return [...this.rows.values()].filter((row) => row.kind === kind).sort((a, b) => a.position - b.position);
  }

  add(kind, fields) {
    const key = ++counter;
    return this.set(key, { ...fields, kind, key, position: key });
  }

  edit({ key }, patch) {
    const row = this.get(key);
    const same = Object.entries(patch).every(([field, value]) => String(row[field]) === String(value));
    return same ? row : this.set(key, { ...row, ...patch });
  }

  remove(rows) {
    for (const { key } of rows) this.set(key, undefined);
  }

  set(key, row) {
    if (row) this.rows.set(key, row);
    else this.rows.delete(key);
    return row;
  }

  /** The keys of the rows that are not the same in `other`. */
  differences(other) {
    return [...new Set([...this.rows.keys(), ...other.rows.keys()])].filter((key) => this.get(key) !== other.get(key));
  }

  /** The entity, or the hidden end of a dangling relation, with exactly this name. */
  named(name) {
    return this.all("entity").find((entity) => entity.name === name);
  }

  visible(name) {
    const entity = this.named(name);
    return entity?.hidden ? undefined : entity;
  }

  /** What a name may mean to the native tools. */
  candidates(name) {
    if (this.visible(name)) return [this.visible(name)];
    const aliases = this.all("alias").filter((alias) => alias.name === name);
    return [...new Set(aliases.map((alias) => this.get(alias.subject)))];
  }

  resolve(name) {
    const candidates = this.candidates(name);
    if (candidates.length > 1) throw new Refusal(`${name} is ambiguous`);
    return candidates[0];
  }

  createEntity(name, type, tags = []) {
    const fields = { name, type, tags, hidden: false };
    const placeholder = this.named(name);
    return placeholder ? this.edit(placeholder, { ...fields, position: ++counter }) : this.add("entity", fields);
  }

  addFact(claim, from = -Infinity, until = Infinity) {
    return this.add("fact", { ...claim, from, until });
  }

  /** The facts or aliases that point at an entity. */
  touching(kind, { key }) {
    return this.all(kind).filter((row) => row.subject === key || row.object === key);
  }

  removeEntity(entity) {
    this.remove([entity, ...this.touching("alias", entity)]);
    this.forget(this.touching("fact", entity));
  }

  forget(facts) {
    this.remove(facts);
    this.reopenEndedBy(facts);
  }

  /** A value that ended where one of these began gets back the end that it had, or lasts until the next value. */
  reopenEndedBy(facts) {
    for (const fact of this.all("fact").toReversed()) {
      const handsOver = (other) => compete(fact, other) && other.from === fact.until;
      if (fact.relation !== SINGLE_VALUED || !facts.some(handsOver)) continue;
      const longer = pastEnds.get(fact.key)?.findLast((until) => until > fact.until) ?? fact.until;
      const later = this.all("fact").filter(
        (other) => compete(fact, other) && other.from < other.until && other.until > fact.until,
      );
      this.edit(fact, { until: Math.max(fact.until, Math.min(longer, ...later.map(({ from }) => from))) });
    }
  }
}
