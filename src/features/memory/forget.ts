import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { eachPaced } from "../../base/pace.ts";
import { count, quoted, shellWord, some } from "../../base/text.ts";
import { changesById } from "../../graph/journal.ts";
import { removeEntities, removeFacts } from "../../graph/removal.ts";
import { handedTo, heirAmong, isRaised, restatementsOf } from "../../graph/restatements.ts";
import type { Entity, Fact, Passage } from "../../graph/schema.ts";
import { versionsOf } from "../../graph/undo/effects.ts";
import type { IdKind } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { callersNames } from "../../knowledge/entities/me.ts";
import { removeUnusedEnds } from "../../knowledge/entities/unused.ts";
import {
  asHidden,
  deliveriesEver,
  formerRowsOf,
  hideFormer,
  unforgottenFormer,
  wholeOf,
} from "../../knowledge/sources/former.ts";
import { changeField, changeLine, defineOp } from "../../ops/define.ts";
import { whereIdsBelong } from "../../ops/elsewhere.ts";
import { dryRunField } from "../../ops/fields.ts";

const ID = /^[efp]\d+[a-z]{2}$/;

export const forget = defineOp({
  name: "forget",
  summary: "Remove facts, entities or a source. It can be undone.",
  guidance: "For what should never have been stored. If a fact was true and no longer is, end it with revise instead.",
  access: "agent",
  destructive: true,
  idempotent: true,
  cli: { args: ["ids?"], examples: ["f12ab f15ab", "--names Mira --dry-run", "--source handbook"] },
  input: z.object({
    ids: z.array(z.string()).optional().describe("Ids of facts, passages or entities"),
    names: z.array(z.string()).optional().describe("Entities, with all their facts and relations"),
    source: z.string().optional().describe("A source, with the facts that rest on it alone"),
    dryRun: dryRunField,
  }),
  output: z.object({
    change: changeField,
    dryRun: z.boolean().optional(),
    forgotten: z.object({ entities: z.array(z.string()), facts: z.int(), passages: z.int() }),
    missing: z.array(z.string()),
  }),

  async run({ ids, names, source, dryRun }, { graph, notice }) {
    if (!ids && !names && source === undefined) {
      throw invalid("Nothing was forgotten: forget needs ids, names or source.", "Say what to forget.");
    }
    const work = async (tx: Writer): Promise<Forgotten> => forgetAll(tx, ids ?? [], names ?? [], source);
    const result = await graph.write(work, { dryRun });
    const elsewhere = result.missing.length > 0 && (await whereIdsBelong(graph, result.missing));
    if (elsewhere) notice(elsewhere);
    return { ...result, dryRun: dryRun || undefined };
  },

  text({ change, dryRun, forgotten: { entities, facts, passages }, missing }) {
    const named = entities.length > 0 ? ` (${some(entities.map(quoted), 50)})` : "";
    const what = `${count(entities.length, "entity")}${named}, ${count(facts, "fact")} and ${count(passages, "passage")}`;
    const absent = missing.length > 0 ? ` Not found: ${some(missing.map(quoted), 50)}.` : "";
    return `${dryRun ? "Would forget" : "Forgot"} ${what}.${absent} ${changeLine(change)}`;
  },
});

interface Forgotten {
  forgotten: { entities: string[]; facts: number; passages: number };
  missing: string[];
}

async function forgetAll(tx: Writer, ids: string[], names: string[], source: string | undefined): Promise<Forgotten> {
  const numbers = (kind: IdKind): number[] => distinct(ids.map((id) => tx.parseId(kind, id)));
  const facts = await tx.find("facts", "id", numbers("fact"));
  const passages = await tx.find("passages", "id", numbers("passage"));
  const former = await unforgottenFormer(tx, numbers("passage"));
  const identified = (await tx.find("entities", "id", numbers("entity"))).filter((entity) => !entity.hidden);
  const known = await callersNames(tx, [...names, ...ids]);
  const entities: Entity[] = [...byId([...identified, ...names.flatMap((name) => known.resolve(name) ?? [])]).values()];
  const found = new Set([
    ...facts.map(({ id }) => tx.publicId("fact", id)),
    ...[...passages, ...former].map(({ id }) => tx.publicId("passage", id)),
    ...identified.map(({ id }) => tx.publicId("entity", id)),
  ]);
  const unknown = ids.filter((id) => !found.has(id));
  const named = unknown.find((id) => !ID.test(id) && known.candidates(id).length > 0);
  if (named !== undefined) {
    throw invalid(
      `Nothing was forgotten: ${quoted(named)} is an entity's name, not an id.`,
      `To forget it with all its facts, give it in names: cairn forget --names ${shellWord(named)}`,
    );
  }
  const missing = [...unknown, ...names.filter((name) => !known.resolve(name))];
  if (source !== undefined && !(await isSource(tx, source))) missing.push(source);

  await removeFacts(tx, facts);
  const attached = await removeEntities(tx, entities);
  await hideFormer(tx, former.map(wholeOf));
  // So that a document's next version does not bring them back.
  for (const passage of passages.filter(({ speaker }) => speaker === null))
    tx.add("former_passages", {
      source_id: passage.source_id,
      passage_id: passage.id,
      covered: asHidden([wholeOf(passage)]),
    });
  await removePassages(tx, passages);
  const drawn = source === undefined ? { entities: [], facts: 0, passages: 0 } : await removeSource(tx, source);
  return {
    forgotten: {
      entities: [...entities.map((entity) => entity.name), ...drawn.entities],
      facts: facts.length + attached.length + drawn.facts,
      passages: passages.length + former.length + drawn.passages,
    },
    missing: distinct(missing),
  };
}

async function isSource(tx: Writer, name: string): Promise<boolean> {
  const cited = await tx.open("facts").where("source", "=", name).limit(1).execute();
  const restated = await tx.open("restatements").where("source", "=", name).limit(1).execute();
  const former = await formerRowsOf(tx, name);
  return cited.length + restated.length + former.length > 0 || (await tx.find("sources", "name", [name])).length > 0;
}

export async function removePassages(tx: Writer, passages: Passage[]): Promise<void> {
  const ids = idsOf(passages);
  tx.remove("evidence", await tx.find("evidence", "passage_id", ids));
  tx.remove("masks", await tx.find("masks", "passage_id", ids));
  await eachPaced(passages, (passage) => tx.remove("passages", [passage]));
  await tx.flush();
}

/** A fact that another source or writer also supports stays, and is credited to that one. */
export async function removeSource(tx: Writer, name: string): Promise<Forgotten["forgotten"]> {
  const passages = await tx.findMany("passages", "source_id", idsOf(await tx.find("sources", "name", [name])));
  await removePassages(tx, passages);
  tx.remove("former_passages", await formerRowsOf(tx, name));
  tx.remove("lost_quotes", await tx.find("lost_quotes", "source_id", idsOf(await deliveriesEver(tx, name))));
  tx.remove("sources", await tx.find("sources", "name", [name]));
  const repeats = await tx.find("restatements", "source", [name]);
  tx.remove("restatements", repeats);
  await tx.flush();

  const facts = await tx.find("facts", "source", [name]);
  const restated = await restatementsOf(tx, facts);
  const evidence = await tx.find("evidence", "fact_id", idsOf(facts));
  const quotedPassages = byId(await tx.find("passages", "id", distinct(evidence.map((row) => row.passage_id))));
  const sources = byId(
    await tx.find("sources", "id", distinct([...quotedPassages.values()].map((row) => row.source_id))),
  );
  const support = groupBy(evidence, (row) => row.fact_id);
  const unsupported = facts.filter((fact) => !support.has(fact.id) && !restated.has(fact.id));
  const taken = groupBy(repeats, (row) => row.fact_id);
  const past = groupBy((await versionsOf(tx, "facts", [...restated.keys()])) as Fact[], (row) => row.id);
  const learned = byId(await changesById(tx, distinct(facts.map((fact) => fact.learned_in))));
  for (const fact of facts) {
    const passage = quotedPassages.get(support.get(fact.id)?.[0]?.passage_id ?? 0);
    const [heir, change] = [heirAmong(restated.get(fact.id)), learned.get(fact.learned_in)];
    if (!heir && !passage) continue;
    const patch = heir ? handedTo(fact, heir) : {};
    if (passage) patch.source = sources.get(passage.source_id)?.name ?? null;
    if (change && isRaised(fact, change, past.get(fact.id) ?? [], taken.get(fact.id)))
      Object.assign(patch, { standing: fact.standing, rule: fact.rule });
    tx.edit("facts", fact, patch);
  }
  await removeFacts(tx, unsupported);
  return { entities: await removeUnusedEnds(tx, unsupported), facts: unsupported.length, passages: passages.length };
}
