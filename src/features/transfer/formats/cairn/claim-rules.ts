import { distinct, groupBy } from "../../../../base/lists.ts";
import { withProperties } from "../../../../graph/entities.ts";
import { factKey, overlap, predicateKey, sameClaim, singleValued } from "../../../../graph/facts.ts";
import { rejectionsOf, statementsOf } from "../../../../graph/rejections.ts";
import {
  type Content,
  type Fact,
  PINNED,
  type Proposal,
  type Rejection,
  type Statement,
} from "../../../../graph/schema.ts";
import type { View } from "../../../../graph/view.ts";
import { Timelines } from "../../../../knowledge/facts/timeline.ts";
import { spansOf } from "../../../../knowledge/review/proposals.ts";
import { existing, type Merging, type Rule } from "./rule.ts";

const samePeriod = (a: Fact, b: Fact): boolean =>
  a.valid_from_ms === b.valid_from_ms && a.valid_until_ms === b.valid_until_ms;

/** The same claim over an overlapping period is the same fact. */
export const facts: Rule<Fact> = {
  adapt: (row) => ({ ...row, key: factKey(row) }),

  async prepare(rows, merging) {
    const { tx } = merging;
    const keys = rows.map(({ key }) => key);
    const twins = groupBy(await existing(merging, "facts", "key", keys), (fact) => fact.key);
    const subjects = contested(rows, merging).map((row) => row.subject_id);
    const pinned = (await existing(merging, "facts", "subject_id", subjects)).filter((f) => f.standing === PINNED);
    const pins = groupBy(pinned, slotOf);
    const isSingle = singleTest(tx);
    const unstored = distinct(rows.flatMap((row) => [row.subject_id, row.object_id])).flatMap(
      (id) => merging.unstored.get(id) ?? [],
    );
    const refusals = tx.project.has_rejections ? await rejectionsOf(tx, await statementsOf(tx, rows, unstored)) : [];

    return (row, index) => {
      const alike = twins.get(row.key) ?? [];
      const same = alike.filter((fact) => sameClaim(fact, row));
      const own =
        same.find((fact) => samePeriod(fact, row)) ??
        same.find((fact) => overlap(fact, row) || fact.valid_from_ms === row.valid_from_ms);
      if (own) {
        const outranked = row.standing > own.standing;
        const standing = outranked && tx.byOwner ? row.standing : own.standing;
        if (own.standing !== PINNED)
          alike[alike.indexOf(own)] = tx.edit("facts", own, { ...lacking(own, row), standing });
        return { known: own.id, outranked };
      }
      const rejection = refusals[index]?.find(({ id }) => !merging.isImported(id));
      if (rejection) return { skip: rejected(tx, rejection) };
      const pin = isSingle(row) && pins.get(slotOf(row))?.find((fact) => overlap(fact, row));
      return pin ? { skip: `a fact that would end ${tx.publicId("fact", pin.id)}, which is pinned` } : { add: row };
    };
  },

  /** Two values of a single-valued relation take turns, as if the imported one had been remembered. */
  async finish(added, merging) {
    const rivals = contested(added, merging);
    if (rivals.length === 0) return;
    await merging.tx.flush();
    const timelines = await Timelines.load(merging.tx, rivals);
    for (const fact of rivals.map((rival) => timelines.track(rival))) {
      const clashes = timelines.beside(fact).some((other) => !merging.isImported(other.id) && overlap(other, fact));
      if (clashes) timelines.settle(fact);
    }
  },
};

const slotOf = (fact: Fact): string => `${fact.subject_id} ${predicateKey(fact.predicate ?? "")}`;

function singleTest({ project }: View): (fact: Fact) => boolean {
  const single = singleValued(project);
  return ({ predicate }) => predicate !== null && single.includes(predicateKey(predicate));
}

/** Single-valued relations of entities that the project had before. */
function contested(rows: Fact[], { tx, isImported }: Merging): Fact[] {
  return rows.filter(singleTest(tx)).filter((row) => !isImported(row.subject_id));
}

/** What the export knows of a fact, and the project does not. */
function lacking(own: Fact, other: Fact): Partial<Content<"facts">> {
  const start = own.valid_from === null && overlap(own, other) ? other : own;
  const end = own.valid_until === null && overlap(own, other) ? other : own;
  return {
    valid_from: start.valid_from,
    valid_from_ms: start.valid_from_ms,
    valid_until: end.valid_until,
    valid_until_ms: end.valid_until_ms,
    source: own.source ?? other.source,
    properties: withProperties(own.properties, other.properties),
  };
}

/** Names the rejection and quotes nothing. */
function rejected(view: View, { id }: Rejection): string {
  return `a fact that the owner rejected (${view.publicId("fact", id)})`;
}

function withEnds<S extends Statement>(row: S, { idOf }: Merging): S {
  return {
    ...row,
    subject_id: row.subject_id && idOf(row.subject_id),
    object_id: row.object_id && idOf(row.object_id),
  };
}

const wordsOf = ({ wording, about, object }: Statement): unknown[] => [wording, about, object];

export const proposals: Rule<Proposal> = {
  adapt(row, merging) {
    const { idOf, isDropped } = merging;
    const spans = spansOf(row)
      .filter((span) => !isDropped(span.passage_id))
      .map((span) => ({ ...span, passage_id: idOf(span.passage_id) }));
    const [replaces, cause_id] = [row.replaces && idOf(row.replaces), row.cause_id && idOf(row.cause_id)];
    return { ...withEnds(row, merging), replaces, cause_id, spans: JSON.stringify(spans) };
  },

  async prepare(rows, merging) {
    const identity = (row: Proposal): string => JSON.stringify([wordsOf(row), row.valid_from, row.valid_until]);
    const wordings = rows.map((row) => row.wording);
    const waiting = groupBy(await existing(merging, "proposals", "wording", wordings), identity);
    const refusals = await rejectionsOf(merging.tx, rows);
    return (row, index) => {
      const [own] = waiting.get(identity(row)) ?? [];
      if (own) return { known: own.id };
      const rejection = refusals[index]?.find(({ id }) => !merging.isImported(id));
      return rejection ? { skip: rejected(merging.tx, rejection) } : { add: row };
    };
  },
};

/** A rejection binds later writes. It removes no fact that the project has. */
export const rejections: Rule<Rejection> = {
  adapt: withEnds,

  async prepare(rows, merging) {
    const identity = (row: Rejection): string => JSON.stringify(wordsOf(row));
    const wordings = rows.map((row) => row.wording);
    const held = groupBy(await existing(merging, "rejections", "wording", wordings), identity);
    return (row) => {
      const [own] = held.get(identity(row)) ?? [];
      return own ? { known: own.id } : { add: row };
    };
  },
};
