import { invalid } from "../../base/errors.ts";
import { append, byPosition, distinct } from "../../base/lists.ts";
import { type Moment, moment } from "../../base/time.ts";
import {
  addFact,
  type Claim,
  earliest,
  endingAt,
  endOf,
  type FactDetails,
  factKey,
  holdsAt,
  type Period,
  saidOf,
  singleValuedIn,
  startingAt,
  startOf,
} from "../../graph/facts.ts";
import { type Content, type Fact, KEPT } from "../../graph/schema.ts";
import { givenTogether, isHome, type SlotOptions, Slots } from "../../graph/slots.ts";
import type { Writer } from "../../graph/writer.ts";

export interface Placed {
  fact: Fact;
  known: boolean;
  /** Facts that this one ended. */
  ended: Fact[];
}

export function checkPeriod(period: Period, where: string): void {
  if (endOf(period) >= startOf(period)) return;
  throw invalid(
    `Nothing was changed: ${where} would end (${period.valid_until}) before it began (${period.valid_from}).`,
    "Give a validUntil that is later than validFrom.",
  );
}

export function beginning(fact: Fact | undefined): Moment | undefined {
  return fact?.valid_from == null ? undefined : { text: fact.valid_from, ms: startOf(fact) };
}

type Keyed = Claim & { key: string };

interface TimelineOptions extends SlotOptions {
  /** Whether two homes came together, so that neither ends the other. By default, if one call stored both. */
  together?: (a: Keyed, b: Keyed) => boolean;
}

/** Places claims in world time. A line is the facts that cannot hold at once: repeats of one claim, or a slot's values. */
export class Timelines {
  readonly #tx: Writer;
  readonly #slots: Slots;
  readonly #together: TimelineOptions["together"];
  readonly #facts = new Map<number, Fact>();
  readonly #added = new Set<number>();
  readonly #lines = new Map<string, number[]>();

  private constructor(tx: Writer, slots: Slots, together: TimelineOptions["together"]) {
    this.#tx = tx;
    this.#slots = slots;
    this.#together = together;
  }

  static async load(
    tx: Writer,
    claims: readonly Claim[],
    { together, ...options }: TimelineOptions = {},
  ): Promise<Timelines> {
    const slots = await Slots.load(tx, claims, options);
    const lines = new Timelines(tx, slots, together);
    for (const fact of [...(await tx.find("facts", "key", distinct(claims.map(factKey)))), ...slots.stored])
      lines.track(fact);
    return lines;
  }

  /** Enough to `assert` these claims. A line's past is read only as far back as one of them reaches. */
  static async toAssert(
    tx: Writer,
    news: readonly { claim: Claim; from?: Moment; until?: Moment }[],
    options: TimelineOptions,
  ): Promise<Timelines> {
    const claims = news.map(({ claim }) => claim);
    const isSingle = singleValuedIn(tx.project);
    const values = news.filter(({ claim }) => isSingle(claim));
    const starts = values.map(
      ({ from, until }) => from?.ms ?? (until && until.ms <= tx.now ? Number.NEGATIVE_INFINITY : tx.now),
    );
    const recent = await Timelines.load(tx, claims, { ...options, since: earliest([tx.now, ...starts]) });
    // Undated news begins now if anything came before it. Where nothing recent shows that, only the whole past can.
    const isPlaced = ({ claim, from }: (typeof news)[number]): boolean =>
      from !== undefined || !recent.isSingle(claim) || recent.#hasBegun({ ...claim, key: factKey(claim) });
    return values.every(isPlaced) ? recent : Timelines.load(tx, claims, options);
  }

  isSingle(claim: Claim): boolean {
    return this.#slots.of(claim) !== undefined;
  }

  /** Returns the latest version of the fact that this knows of. */
  track(fact: Fact): Fact {
    const known = this.#facts.get(fact.id);
    if (known) return known;
    this.#facts.set(fact.id, fact);
    append(this.#lines, this.#lineOf(fact), fact.id);
    return fact;
  }

  edit(fact: Fact, patch: Partial<Content<"facts">>): Fact {
    const edited = this.#tx.edit("facts", this.track(fact), patch);
    this.#facts.set(edited.id, edited);
    return edited;
  }

  /** Ends a fact at `at`, unless it ends sooner. One that had not begun by then is left holding at no time. */
  end(fact: Fact, at: Moment): Fact {
    const current = this.track(fact);
    if (endOf(current) <= at.ms) return current;
    return this.edit(current, endingAt(startOf(current) > at.ms ? beginning(current) : at));
  }

  /** Adds a claim unless it is known to hold already. */
  assert(claim: Claim, from: Moment | undefined, until: Moment | undefined, rest: FactDetails): Placed {
    const { now } = this.#tx;
    const key = factKey(claim);
    const probe = saidOf({ ...startingAt(from), ...endingAt(until) }, now);
    const twins = this.#line({ ...claim, key }).filter((fact) => fact.key === key);
    const twin = twins.find(
      (fact) => holdsAt(fact, probe) || (from && startOf(fact) === from.ms && endOf(fact) === until?.ms),
    );
    // A later start for the same value is kept as its own stay, or late news of a time between the two would end both.
    const returns = this.isSingle(claim) && from && !until && twin?.valid_from != null && startOf(twin) < from.ms;
    if (twin && !(returns && this.#mayEnd(twin))) return this.#confirm(twin, from, until);

    // Undated news counts as always true, unless something else was true before it.
    const follows = (until?.ms ?? Number.POSITIVE_INFINITY) > now && this.#hasBegun({ ...claim, key });
    const start = from ?? (follows ? moment(now) : undefined);
    const added = addFact(this.#tx, claim, { ...rest, key, ...startingAt(start), ...endingAt(until) });
    this.#added.add(added.id);
    return this.settle(added);
  }

  /** Makes room for a fact in its line: what held at its start ends there, and it ends where the next begins. */
  settle(placed: Fact): Placed {
    this.#dateRivals(this.track(placed));
    let fact = this.track(placed);
    const start = beginning(fact);
    const others = this.beside(fact);
    const ended =
      start && start.ms < endOf(fact)
        ? others
            .filter((other) => holdsAt(other, start.ms) && this.#mayEnd(other))
            .map((other) => this.#cutShort(other, start))
        : [];
    const [next] = others.filter((other) => startOf(other) > startOf(fact)).sort((a, b) => startOf(a) - startOf(b));
    const nextStart = beginning(next);
    if (nextStart) fact = this.#cutShort(fact, nextStart);
    return { fact, known: false, ended };
  }

  /** Ends a fact where the next in its line begins. */
  #cutShort(fact: Fact, at: Moment): Fact {
    const whole = this.track(fact);
    const ended = this.end(whole, at);
    if (ended === whole || !this.#added.has(fact.id)) return ended;
    return this.edit(ended, { given_until: whole.given_until ?? whole.valid_until ?? "" });
  }

  /** Gives a fact the end of `period`, or the start of the next in its line if that is sooner. It ends no other. */
  prolong(fact: Fact, { valid_until, valid_until_ms }: Period): void {
    const later = this.beside(fact).filter((other) => endOf(other) > endOf(fact));
    if (later.some((other) => startOf(other) <= endOf(fact))) return;
    const next = beginning(later.sort((a, b) => startOf(a) - startOf(b))[0]);
    const longer = this.edit(fact, { valid_until, valid_until_ms });
    if (next) this.end(longer, next);
  }

  /** An agent's value never ends what the owner kept. The guard refuses the end of what is pinned. */
  #mayEnd(fact: Fact): boolean {
    return this.#tx.byOwner || fact.standing !== KEPT;
  }

  /**
   * An undated fact that still holds is newer than any finished period, so it began no sooner than that ended. Of two
   * such facts, as a merge brings together, the one stored later takes over now.
   */
  #dateRivals(fact: Fact): void {
    const { now } = this.#tx;
    const isUndated = (other: Fact): boolean => other.valid_from === null && holdsAt(other, now);
    for (const rival of this.beside(fact).filter(isUndated)) {
      if (endOf(fact) <= now && startOf(fact) < endOf(fact)) {
        this.edit(rival, { valid_from: fact.valid_until, valid_from_ms: fact.valid_until_ms });
      } else if (isUndated(this.track(fact))) {
        const [older, newer] = rival.position < fact.position ? [rival, fact] : [fact, rival];
        if (!this.#mayEnd(older)) continue;
        this.end(older, moment(now));
        this.edit(newer, startingAt(moment(now)));
      }
    }
  }

  /** The other facts in its line that hold at some time. */
  beside(fact: Fact): Fact[] {
    return this.#line(fact).filter(
      (other) =>
        other.id !== fact.id &&
        startOf(other) < endOf(other) &&
        (this.#together || other.key === fact.key || !givenTogether(fact, other)),
    );
  }

  /** A repeat may still bring a date that was missing. */
  #confirm(twin: Fact, from: Moment | undefined, until: Moment | undefined): Placed {
    const dated =
      from && twin.valid_from === null && from.ms <= this.#tx.now ? this.edit(twin, startingAt(from)) : twin;
    if (!until || dated.valid_until !== null) return { fact: dated, known: true, ended: [] };
    const fact = this.end(dated, until);
    return { fact, known: true, ended: [fact] };
  }

  #hasBegun(claim: Keyed): boolean {
    return this.#line(claim).some((fact) => startOf(fact) <= this.#tx.now);
  }

  #line(claim: Keyed): Fact[] {
    return (this.#lines.get(this.#lineOf(claim)) ?? [])
      .flatMap((id) => this.#facts.get(id) ?? [])
      .filter((other) => other.key === claim.key || !(isHome(claim) && this.#together?.(claim, other)))
      .sort(byPosition);
  }

  #lineOf(claim: Keyed): string {
    return this.#slots.of(claim) ?? claim.key;
  }
}
