import { checkSize } from "../../base/limits.ts";
import { distinct, groupBy } from "../../base/lists.ts";
import { foldCase, quoted, withoutZeroWidth } from "../../base/text.ts";
import { type Moment, moment } from "../../base/time.ts";
import { DEFAULT_TYPE, Names, type NewEntity, withProperties, withTags } from "../../graph/entities.ts";
import { type Claim, type FactDetails, factKey, observation, relation, startingAt } from "../../graph/facts.ts";
import { liftRejections } from "../../graph/rejections.ts";
import { type Repeat, recordRepeats } from "../../graph/restatements.ts";
import { isProtected, jointRank } from "../../graph/rules.ts";
import { type Entity, type Fact, KEPT, type Span, UNREVIEWED } from "../../graph/schema.ts";
import { isHome, startTogether } from "../../graph/slots.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { takeName } from "../entities/given-names.ts";
import { isSelfName } from "../entities/me.ts";
import { nameGivenBy } from "../entities/self-words.ts";
import { METADATA_HELD, metadataOfQuoted, overlaid } from "../metadata.ts";
import { settleLostQuotes } from "../sources/lost-quotes.ts";
import { addEvidence } from "../sources/quotes.ts";
import { withoutMovedDue } from "../tasks.ts";
import { requireFact } from "./lookup.ts";
import { tripleTypeOf } from "./present.ts";
import { type Placed, Timelines } from "./timeline.ts";

/** A fact as a writer states it, by names. */
export interface Item {
  /** How an error names it. */
  path: string;
  about: string;
  type?: string;
  tags?: string[];
  properties?: string | null;
  text?: string;
  relation?: string;
  to?: string;
  toType?: string;
  from?: Moment;
  until?: Moment;
  replaces?: string;
  quote?: string;
  rule?: boolean;
  /** As it is stored. */
  metadata?: string | null;
  /** Where its quote was found, or why it was not. */
  spans?: Span[];
  unverified?: string;
  details?: FactDetails;
}

export interface ItemOutcome {
  id: string;
  status: "added" | "known" | "pending" | "rejected";
  ended?: string[];
  similar?: { id: string; text: string }[];
  reason?: string;
}

/** Stores items, with the entities that they name. `added` has the new facts, by their item's index. */
export async function placeItems(
  tx: Writer,
  items: Item[],
  notice: OpContext["notice"],
): Promise<{ created: string[]; outcomes: ItemOutcome[]; added: Map<number, Fact> }> {
  const { claims, created, entities } = await claimsOf(tx, items, notice);
  const lines = await Timelines.toAssert(
    tx,
    claims.map(([{ from, until }, claim]) => ({ claim, from, until })),
    { staged: [...entities.values()], together: statedTogether(claims) },
  );
  const cited: { fact: Fact; spans: Span[] }[] = [];
  const outcomes: ItemOutcome[] = [];
  const added = new Map<number, Fact>();
  const kept: Fact[] = [];
  const repeats: Repeat[] = [];
  const inherited = await metadataOfQuoted(
    tx,
    items.flatMap(({ spans = [] }) => spans),
  );

  for (const [item, claim] of claims) {
    const { spans = [], unverified, details } = item;
    const rank = { standing: tx.byOwner ? KEPT : UNREVIEWED, rule: Number(Boolean(item.rule)) };
    const given = { unverified_quote: Number(Boolean(unverified)), rule: rank.rule, ...details };
    const placed = await place(tx, lines, item, claim, given);
    if (spans.length > 0) cited.push({ fact: lines.edit(placed.fact, { unverified_quote: 0 }), spans });
    const ofSource = inherited.get(spans[0]?.passage_id ?? 0);
    const { metadata, note } = metadataOf(tx, item, placed, ofSource);
    const ranked = lines.edit(placed.fact, { ...jointRank(placed.fact, rank), metadata });
    if (tx.byOwner) kept.push(ranked);
    if (placed.known) repeats.push({ fact: placed.fact, source: details?.source, rule: rank.rule });
    else added.set(outcomes.length, placed.fact);
    outcomes.push({
      id: tx.publicId("fact", placed.fact.id),
      status: placed.known ? "known" : "added",
      ended: placed.ended.length > 0 ? distinct(placed.ended.map(({ id }) => tx.publicId("fact", id))) : undefined,
      reason: distinct([unverified, ruleNote(item, placed.fact, ranked), note]).join(" ") || undefined,
    });
  }
  await addEvidence(tx, cited);
  await settleLostQuotes(
    tx,
    cited.map(({ fact }) => fact.id),
  );
  await recordRepeats(tx, repeats);
  await tx.flush();
  await liftRejections(tx, kept);
  return { created, outcomes, added };
}

/** A fact gains the keys that it lacks from the source that it quotes, and takes those that its writer gives. */
function metadataOf(
  tx: Writer,
  item: Item,
  { fact, known }: Placed,
  ofSource?: string | null,
): Pick<Fact, "metadata"> & { note?: string } {
  const metadata = overlaid(fact.metadata, ofSource, ofSource && fact.metadata, item.metadata);
  if (metadata === fact.metadata) return { metadata };
  if (known && !tx.byOwner && (isProtected(fact) || tx.project.policy !== "open"))
    return { metadata: fact.metadata, note: item.metadata ? METADATA_HELD : undefined };
  if (known && item.metadata) checkSize("metadata", metadata ?? "", `${item.path}.metadata, with what the fact has,`);
  return { metadata, note: known ? "Its metadata was updated." : undefined };
}

/** What saying a known fact again did about its being a rule, where the writer might expect otherwise. */
function ruleNote(item: Item, was: Fact, is: Fact): string | undefined {
  if (was.rule !== is.rule)
    return is.rule ? "It is now a rule." : "It was an unreviewed rule, and is now kept as an ordinary fact.";
  return is.rule && item.rule === false ? "It stays a rule, which the owner can change with unrule." : undefined;
}

/** Whether one call gave both homes for the same time. Proposals that are kept at once may come from several calls. */
function statedTogether(claims: [Item, Claim][]): (a: { key: string }, b: { key: string }) => boolean {
  const homes = groupBy(
    claims.filter(([, claim]) => isHome(claim)),
    ([, claim]) => factKey(claim),
  );
  const itemsOf = ({ key }: { key: string }): Item[] => (homes.get(key) ?? []).map(([item]) => item);
  const agree = (a: Item, b: Item): boolean =>
    a.details?.learned_in === b.details?.learned_in && startTogether(a.from?.ms ?? null, b.from?.ms ?? null);
  return (a, b) => itemsOf(a).some((one) => itemsOf(b).some((other) => agree(one, other)));
}

/** Finds or creates the entities that the items name. */
async function claimsOf(
  tx: Writer,
  items: Item[],
  notice: OpContext["notice"],
): Promise<{ claims: [Item, Claim][]; created: string[]; entities: Map<number, Entity> }> {
  // What an extractor found is a text's word, and not the user's.
  const naming = items.flatMap((item) => {
    const name = tripleTypeOf(item.details) || item.until ? undefined : nameGivenBy(item);
    return name === undefined ? [] : { item, name };
  });
  const wanted = [...items.flatMap(({ about, to }) => [about, to]), ...naming.map(({ name }) => name)];
  const names = await Names.load(tx, distinct(wanted));
  const created: string[] = [];

  function ensure(name: string, path: string, { type, tags = [], properties }: Partial<NewEntity>): Entity {
    const entity = names.resolve(name);
    if (!entity) {
      checkSize("name", name, path);
      const [alike] = names.candidates(name, { accents: true });
      if (alike)
        notice(
          `${quoted(name)} is new, but looks like ${quoted(alike.name)}. If they are one, merge them with revise.`,
        );
      created.push(withoutZeroWidth(name));
      return names.create(tx, withoutZeroWidth(name), { type: type ?? DEFAULT_TYPE, tags, properties });
    }
    const untyped = entity.type === DEFAULT_TYPE;
    if (type && !untyped && foldCase(type) !== foldCase(entity.type)) {
      notice(`${quoted(entity.name)} keeps its type ${quoted(entity.type)}. To change it, use revise with retype.`);
    }
    const allTags = withTags(withoutMovedDue(entity, tags), tags);
    return names.edit(tx, entity, {
      type: untyped && type ? type : entity.type,
      tags: allTags,
      properties: withProperties(entity.properties, properties),
    });
  }

  // First, so that the name leads to its bearer in all of the call. As a relation's end it is only a placeholder.
  const givenNames = new Map<Item, Entity>();
  for (const { item, name } of naming) {
    if (!isSelfName(item.about) && !names.resolve(item.about)) continue;
    checkSize("name", name, `${item.path}.to`);
    const taken = await takeName(tx, names, ensure(item.about, `${item.path}.about`, item), name, notice);
    if (taken && item.to !== undefined) givenNames.set(item, names.endpoint(tx, name));
  }

  const entities = new Map<number, Entity>();
  const claims = items.map((fact): [Item, Claim] => {
    const subject = ensure(fact.about, `${fact.path}.about`, fact);
    entities.set(subject.id, subject);
    if (fact.to === undefined) return [fact, observation(subject, fact.text ?? "")];
    const object = givenNames.get(fact) ?? ensure(fact.to, `${fact.path}.to`, { type: fact.toType });
    entities.set(object.id, object);
    return [fact, relation(subject, fact.relation ?? "", object)];
  });
  return { claims, created, entities };
}

async function place(tx: Writer, lines: Timelines, item: Item, claim: Claim, rest: FactDetails): Promise<Placed> {
  const old = item.replaces === undefined ? undefined : lines.track(await requireFact(tx, item.replaces));
  // The owner agrees to a proposed end, even of a fact that had a later one.
  if (old?.key === factKey(claim) && item.until && tx.byOwner) {
    const fact = lines.end(old, item.until);
    if (fact !== old) return { fact, known: true, ended: [fact] };
  }
  if (!old || old.key === factKey(claim)) return lines.assert(claim, item.from, item.until, rest);
  const handover = item.from ?? moment(tx.now);
  const ended = lines.end(old, handover);
  const placed = lines.assert(claim, item.from, item.until, rest);
  // The successor of a fact did not hold before it.
  const undated = !placed.known && placed.fact.valid_from === null && (item.until?.ms ?? tx.now) >= tx.now;
  const fact = undated ? lines.edit(placed.fact, startingAt(handover)) : placed.fact;
  return { ...placed, fact, ended: ended === old ? placed.ended : [ended, ...placed.ended] };
}
