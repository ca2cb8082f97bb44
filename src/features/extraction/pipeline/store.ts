import { byId, distinct, groupBy } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import type { Moment } from "../../../base/time.ts";
import { endOf, factKey, holdsAt, predicateKey, singleValuedIn, startOf } from "../../../graph/facts.ts";
import { isGated } from "../../../graph/guard.ts";
import { ERASED, type Fact, PINNED, type Span } from "../../../graph/schema.ts";
import { Slots } from "../../../graph/slots.ts";
import type { Writer } from "../../../graph/writer.ts";
import { withOwnName } from "../../../knowledge/entities/me.ts";
import { isSelfWord, nameGivenBy } from "../../../knowledge/entities/self-words.ts";
import { type Item, type ItemOutcome, placeItems } from "../../../knowledge/facts/place.ts";
import { type Paraphrases, type PossibleParaphrase, Screen } from "../../../knowledge/review/screen.ts";
import type { Search } from "../../../knowledge/search.ts";
import { isTask, withDueTag } from "../../../knowledge/tasks.ts";
import type { Finding } from "../extractor.ts";
import { BUILT_IN, isUser } from "../extractor.ts";
import type { Run } from "../run.ts";
import type { CheckedFact, CheckedFinding } from "./checked.ts";
import { endFact } from "./endings.ts";
import { fedBackAmong } from "./fed-back.ts";
import { type Referent, resolverFor } from "./names.ts";
import { readable, speakerAt } from "./readable.ts";
import { noteFacts } from "./start.ts";

interface Resolved {
  finding: CheckedFact;
  subject: Referent;
  /** A statement has none. */
  object?: Referent;
}

export type Status = ItemOutcome["status"] | "ended";

/** The name that a finding gives the user. */
function usersName(finding: Finding | CheckedFinding): string | undefined {
  if (finding.type === "ENDED" || !isSelfWord(finding.subject)) return undefined;
  return nameGivenBy(finding.type === "STATEMENT" ? finding : { relation: finding.predicate, to: finding.object });
}

/** An answer in the order to store it: the user's name, which the rest may use, then what has ended, then what is new. */
export function inStoringOrder(findings: readonly Finding[]): Finding[] {
  const turn = (finding: Finding): number => (usersName(finding) ? 0 : finding.type === "ENDED" ? 1 : 2);
  return findings.toSorted((a, b) => turn(a) - turn(b));
}

/**
 * Stores findings as an agent's facts, under the project's policy, pins and rejections, and gives the status of each
 * that was not dropped. If some must first be compared with rejections by a model, it writes nothing and gives those.
 */
export async function storeFindings(
  tx: Writer,
  run: Run,
  findings: readonly CheckedFinding[],
  search: Search,
  paraphrases?: Paraphrases,
): Promise<{ statuses: Status[]; unstored?: CheckedFinding[]; suspects?: PossibleParaphrase[] }> {
  const said = await stillSaid(tx, findings, search);
  const stated = said.filter((finding) => finding.type !== "ENDED");
  // Only a profile's runs have a source type, and a profile keeps names exact.
  const native = run.sourceType === null;
  const all = await withoutRelayedRivals(tx, await resolve(tx, native ? await aboutAsker(tx, stated) : stated));
  const endings = await endingsAmong(tx, said, all);
  const resolved = all.filter(({ finding }) => !endings.has(finding));
  const starts = await startsOf(tx, resolved);
  const names = native ? await namesSaidByUser(tx, stated) : new Map();
  const items = resolved.map((one, index) => itemOf(run, one, starts[index], names.get(one.finding.spans)));
  const screen = await Screen.load(tx, items);
  const suspects = screen && search.paraphrases && !paraphrases ? await screen.suspects() : [];
  if (suspects.length > 0) return { statuses: [], suspects };

  const ended: Status[] = [];
  // A finding is copied as its names resolve, but keeps its spans.
  const taken = new Set(resolved.map(({ finding }) => finding.spans));
  for (const [finding, id] of endings) {
    const [fact] = await tx.find("facts", "id", [id]);
    const status = fact && (await endFact(tx, run, fact, finding));
    if (!status) continue;
    ended.push(status);
    taken.add(finding.spans);
  }
  const { passed, held } = (await screen?.sift(items, paraphrases)) ?? { passed: items, held: [] };
  const { outcomes } = await placeItems(tx, passed, () => {});
  const ids = outcomes.map(({ id }) => tx.parseId("fact", id) ?? 0);
  const confidences = new Map(items.map((item, index) => [item, resolved[index]?.finding.confidence]));
  const given = passed.map((item) => confidences.get(item));
  if (!isGated(tx)) await raiseConfidence(tx, ids, given);
  await noteFacts(tx, run.id, ids);
  const unstored = findings.filter(({ spans }) => !taken.has(spans));
  return { unstored, statuses: [...ended, ...[...outcomes, ...distinct(held)].map(({ status }) => status)] };
}

/** Another value of a single-valued predicate would end the stored one, which an assistant's word may not. */
async function withoutRelayedRivals(tx: Writer, resolved: readonly Resolved[]): Promise<Resolved[]> {
  const kept: Resolved[] = [];
  for (const one of resolved) {
    const { finding, subject, object } = one;
    if (finding.relayed && finding.type !== "STATEMENT" && subject.id) {
      const claim = { subject_id: subject.id, text: null, predicate: finding.predicate, object_id: object?.id ?? 0 };
      const isRival = (fact: Fact): boolean =>
        predicateKey(fact.predicate ?? "") === finding.predicate && endOf(fact) > tx.now;
      if ((await Slots.load(tx, [claim], { since: tx.now })).stored.some(isRival)) continue;
    }
    kept.push(one);
  }
  return kept;
}

/** The findings that would end a stored fact, each with its id. To state a fact again with an end is to end it. */
async function endingsAmong(
  tx: Writer,
  said: readonly CheckedFinding[],
  resolved: readonly Resolved[],
): Promise<Map<CheckedFinding, number>> {
  const endings = new Map<CheckedFinding, number>();
  for (const finding of said) if (finding.type === "ENDED") endings.set(finding, tx.parseId("fact", finding.id) ?? 0);
  for (const one of resolved) {
    const { from, until } = one.finding;
    if (!until) continue;
    const twins = await tx.find("facts", "key", [keyOf(one)]);
    const twin = twins.find((fact) => fact.valid_until === null && holdsAt(fact, from?.ms ?? until.ms - 1));
    if (twin) endings.set(one.finding, twin.id);
  }
  return endings;
}

/** By their findings' spans, the names that the user gave in their own turn. A document or an assistant names nobody. */
async function namesSaidByUser(tx: Writer, findings: readonly CheckedFact[]): Promise<Map<Span[], string>> {
  const names = new Map<Span[], string>();
  for (const finding of findings) {
    const [name, [span]] = [usersName(finding), finding.spans];
    if (!name || !span) continue;
    const [passage] = await tx.find("passages", "id", [span.passage_id]);
    if (passage && isUser(speakerAt(passage, span.span_start)) && foldCase(passage.text).includes(foldCase(name)))
      names.set(finding.spans, name);
  }
  return names;
}

/** "User" is whoever asked for the run. */
async function aboutAsker(tx: Writer, findings: CheckedFact[]): Promise<CheckedFact[]> {
  const ends = findings.map((finding) => {
    const other = finding.type === "STATEMENT" ? {} : { to: finding.object, toType: finding.objectType };
    return { finding, about: finding.subject, type: finding.subjectType, ...other };
  });
  return (await withOwnName(tx, ends)).map(({ finding, about: subject, to = "" }) =>
    finding.type === "STATEMENT" ? { ...finding, subject } : { ...finding, subject, object: to },
  );
}

/** Words may have been forgotten, rejected or erased while the extractor read them. */
async function stillSaid(tx: Writer, findings: readonly CheckedFinding[], search: Search): Promise<CheckedFinding[]> {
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

async function resolve(tx: Writer, findings: readonly CheckedFact[]): Promise<Resolved[]> {
  const names = findings.flatMap((one) => (one.type === "STATEMENT" ? one.subject : [one.subject, one.object]));
  const referentOf = await resolverFor(tx, names);
  const resolved: Resolved[] = [];
  for (const finding of findings) {
    const subject = await referentOf(finding.subject, finding.subjectType);
    const object = finding.type === "STATEMENT" ? undefined : await referentOf(finding.object, finding.objectType);
    if (subject.name !== object?.name) resolved.push({ finding, subject, object });
  }
  return resolved;
}

function keyOf({ finding, subject, object }: Resolved): string {
  const subject_id = subject.id ?? 0;
  return finding.type === "STATEMENT"
    ? factKey({ subject_id, text: finding.text, predicate: null, object_id: null })
    : factKey({ subject_id, text: null, predicate: finding.predicate, object_id: object?.id ?? 0 });
}

/** An undated value of a single-valued predicate held when it was written, so an old letter ends no newer fact. */
async function startsOf(tx: Writer, resolved: readonly Resolved[]): Promise<(Moment | undefined)[]> {
  const isSingle = singleValuedIn(tx.project);
  const keys = resolved.map((one) =>
    one.finding.type !== "STATEMENT" && isSingle(one.finding) ? keyOf(one) : undefined,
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

/** With `name`, it is the user's own word, in the form that makes the name an alias. */
function itemOf(run: Run, { finding, subject, object }: Resolved, from: Moment | undefined, name?: string): Item {
  const common = { path: "finding", about: subject.name, type: finding.subjectType, spans: finding.spans };
  if (name) return { ...common, text: `Name is ${name}`, details: { source: run.source } };
  const properties = {
    tripleType: finding.type,
    confidence: finding.confidence,
    sourceType: run.sourceType ?? undefined,
    sourceDate: run.sourceDate ?? finding.written?.text,
    byModel: run.extractor !== BUILT_IN || undefined,
    relayed: finding.relayed || undefined,
    subjectQualified: subject.qualified,
    objectQualified: object?.qualified,
  };
  const details = { source: run.source, properties: JSON.stringify(properties) };
  const item = { ...common, from, until: finding.until, details };
  if (finding.type !== "STATEMENT")
    return { ...item, relation: finding.predicate, to: object?.name, toType: finding.objectType };
  return withDueTag({ ...item, text: finding.text, due: isTask(item) ? finding.due?.text : undefined }, item.path);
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
