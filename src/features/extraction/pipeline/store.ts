import { byId, distinct, groupBy } from "../../../base/lists.ts";
import type { Moment } from "../../../base/time.ts";
import { factKey, holdsAt, singleValuedIn, startOf } from "../../../graph/facts.ts";
import { isGated } from "../../../graph/guard.ts";
import { ERASED, type Fact, PINNED } from "../../../graph/schema.ts";
import type { Writer } from "../../../graph/writer.ts";
import { withOwnName } from "../../../knowledge/entities/me.ts";
import { type Item, type ItemOutcome, placeItems } from "../../../knowledge/facts/place.ts";
import { type Paraphrases, type PossibleParaphrase, Screen } from "../../../knowledge/review/screen.ts";
import type { Search } from "../../../knowledge/search.ts";
import type { Run } from "../run.ts";
import type { CheckedTriple } from "./check.ts";
import { fedBackAmong } from "./fed-back.ts";
import { type Referent, resolverFor } from "./names.ts";
import { readable } from "./readable.ts";
import { noteFacts } from "./start.ts";

interface Resolved {
  finding: CheckedTriple;
  subject: Referent;
  object: Referent;
}

/**
 * Stores findings as an agent's facts, under the project's policy, pins and rejections, and gives the status of each
 * that was not dropped. If some must first be compared with rejections by a model, it writes nothing and gives those.
 */
export async function storeFindings(
  tx: Writer,
  run: Run,
  findings: readonly CheckedTriple[],
  search: Search,
  paraphrases?: Paraphrases,
): Promise<{ statuses: ItemOutcome["status"][]; suspects?: PossibleParaphrase[] }> {
  const said = await stillSaid(tx, findings, search);
  // Only a profile's runs have a source type, and a profile keeps names exact.
  const resolved = await resolve(tx, run.sourceType === null ? await aboutAsker(tx, said) : said);
  const starts = await startsOf(tx, resolved);
  const items = resolved.map((one, index) => itemOf(run, one, starts[index]));
  const screen = await Screen.load(tx, items);
  const suspects = screen && search.paraphrases && !paraphrases ? await screen.suspects() : [];
  if (suspects.length > 0) return { statuses: [], suspects };

  const { passed, held } = (await screen?.sift(items, paraphrases)) ?? { passed: items, held: [] };
  const { outcomes } = await placeItems(tx, passed, () => {});
  const ids = outcomes.map(({ id }) => tx.parseId("fact", id) ?? 0);
  const confidences = new Map(items.map((item, index) => [item, resolved[index]?.finding.confidence]));
  const given = passed.map((item) => confidences.get(item));
  if (!isGated(tx)) await raiseConfidence(tx, ids, given);
  await noteFacts(tx, run.id, ids);
  return { statuses: [...outcomes, ...distinct(held)].map(({ status }) => status) };
}

/** "User" is whoever asked for the run. */
async function aboutAsker(tx: Writer, findings: CheckedTriple[]): Promise<CheckedTriple[]> {
  const ends = findings.map((finding) => {
    const { subject: about, subjectType: type, object: to, objectType: toType } = finding;
    return { finding, about, type, to, toType };
  });
  return (await withOwnName(tx, ends)).map(({ finding, about, to }) => ({ ...finding, subject: about, object: to }));
}

/** Words may have been forgotten, rejected or erased while the extractor read them. */
async function stillSaid(tx: Writer, findings: readonly CheckedTriple[], search: Search): Promise<CheckedTriple[]> {
  const ids = distinct(findings.flatMap(({ spans }) => spans.map((span) => span.passage_id)));
  const passages = byId(await readable(tx, await tx.find("passages", "id", ids)));
  const remaining = findings.filter(({ spans }) =>
    spans.every(({ passage_id, span_start, span_end }) => {
      const words = passages.get(passage_id)?.text.slice(span_start, span_end);
      return words !== undefined && !words.includes(ERASED);
    }),
  );
  const fedBack = await fedBackAmong(tx, remaining, search);
  return remaining.filter((finding) => !fedBack.has(finding));
}

async function resolve(tx: Writer, findings: readonly CheckedTriple[]): Promise<Resolved[]> {
  const referentOf = await resolverFor(tx, findings);
  const resolved: Resolved[] = [];
  for (const finding of findings) {
    const subject = await referentOf(finding.subject, finding.subjectType);
    const object = await referentOf(finding.object, finding.objectType);
    if (subject.name !== object.name) resolved.push({ finding, subject, object });
  }
  return resolved;
}

/** An undated value of a single-valued predicate held when it was written, so an old letter ends no newer fact. */
async function startsOf(tx: Writer, resolved: readonly Resolved[]): Promise<(Moment | undefined)[]> {
  const isSingle = singleValuedIn(tx.project);
  const keys = resolved.map(({ finding: { predicate }, subject, object }) =>
    isSingle({ predicate })
      ? factKey({ subject_id: subject.id ?? 0, text: null, predicate, object_id: object.id ?? 0 })
      : undefined,
  );
  const twins = groupBy(await tx.find("facts", "key", distinct(keys)), (fact) => fact.key);
  return resolved.map(({ finding: { from, until, written } }, index) => {
    const key = keys[index];
    if (from || until || !written || key === undefined || written.ms > tx.now) return from;
    // A repeat is placed at the start of the fact that it repeats, or it would count as a second stay.
    const twin = twins.get(key)?.find((fact) => holdsAt(fact, written.ms));
    if (!twin) return written;
    if (holdsAt(twin, tx.now)) return undefined;
    return twin.valid_from === null ? written : { text: twin.valid_from, ms: startOf(twin) };
  });
}

function itemOf(run: Run, { finding, subject, object }: Resolved, from: Moment | undefined): Item {
  const properties = {
    tripleType: finding.type,
    confidence: finding.confidence,
    sourceType: run.sourceType ?? undefined,
    sourceDate: run.sourceDate ?? finding.written?.text,
    subjectQualified: subject.qualified,
    objectQualified: object.qualified,
  };
  return {
    path: "triple",
    about: subject.name,
    type: finding.subjectType,
    relation: finding.predicate,
    to: object.name,
    toType: finding.objectType,
    from,
    until: finding.until,
    spans: finding.spans,
    details: { source: run.source, properties: JSON.stringify(properties) },
  };
}

/** A repeat gives an extracted fact the higher confidence. A fact that was stated outright has none, and needs none. */
async function raiseConfidence(tx: Writer, ids: number[], given: (number | undefined)[]): Promise<void> {
  const facts: Map<number, Fact> = byId(await tx.find("facts", "id", distinct(ids)));
  for (const [index, confidence] of given.entries()) {
    const fact = facts.get(ids[index] ?? 0);
    if (!fact || confidence === undefined || fact.standing === PINNED) continue;
    const properties: { tripleType?: string; confidence?: number } = JSON.parse(fact.properties ?? "{}");
    if (confidence <= (properties.confidence ?? (properties.tripleType ? 0 : 1))) continue;
    facts.set(fact.id, tx.edit("facts", fact, { properties: JSON.stringify({ ...properties, confidence }) }));
  }
}
