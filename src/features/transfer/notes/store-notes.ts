import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { DEFAULT_TYPE, Names, tagsOf } from "../../../graph/entities.ts";
import { type Claim, factKey, factsTouching, observation, relation, sameClaim } from "../../../graph/facts.ts";
import { changesById } from "../../../graph/journal.ts";
import { removeEntities, removeFacts } from "../../../graph/removal.ts";
import { handedTo, heirAmong, restatementsOf } from "../../../graph/restatements.ts";
import { type Fact, PINNED } from "../../../graph/schema.ts";
import type { Writer } from "../../../graph/writer.ts";
import { removeUnusedEnds, withAttachments } from "../../../knowledge/entities/unused.ts";
import { findExactly } from "../../../knowledge/facts/exact.ts";
import { type ImportBatch, type ImportTotals, type NewnessTest, storeRecords } from "../import-batch.ts";
import { underKnownNames } from "../import-names.ts";
import { type EntityRecord, type ImportRecord, observationsOf } from "../import-record.ts";
import { noAmounts } from "../import-summary.ts";
import { fatesOf, type KnownFile } from "./ledger.ts";
import { type Handles, type Link, short } from "./links.ts";
import { READS_FILES } from "./names.ts";
import type { FileUpdate, Restores } from "./reading.ts";

/** What a note said of its entity, in digests. */
export interface NoteState {
  handles: Handles;
  links: Link[];
  binding: string;
  name: string;
  type: string;
  tags: string[];
  aliases: string[];
  /** Whether there was no such entity before. */
  made: boolean;
  observations: number;
  relations: number;
}

export const noteStateOf = ({ note }: Pick<KnownFile, "note">): NoteState | undefined =>
  note === null ? undefined : JSON.parse(note);

const saidBy = (record: ImportRecord): string => short(JSON.stringify(record));
const entityOf = ({ note }: FileUpdate): EntityRecord | undefined => note?.records[0]?.record as EntityRecord;
const claimsOf = ({ note }: FileUpdate): ImportBatch => note?.records.slice(1) ?? [];

/** Makes the graph say what these notes now do. Only what a note has gained since it was last read is added. */
export async function storeNotes(
  tx: Writer,
  updates: FileUpdate[],
  { restores, isNew, adopts }: { restores: Restores; isNew?: NewnessTest; adopts: boolean },
): Promise<ImportTotals> {
  const [removed, unchanged] = [noAmounts(), noAmounts()];
  const given = updates.flatMap(({ gifts }) => gifts.facts.map(([, id]) => id));
  const fateOf = await fatesOf(tx, "facts", given);
  const entityFate = await fatesOf(tx, "entities", distinct(updates.map(({ row }) => row.entity_id)));
  const stillSaid = new Set<string>();
  for (const { gifts, afresh, row, ...update } of updates) {
    const said = new Set((update.note?.records ?? []).map(({ record }) => saidBy(record)));
    gifts.facts = gifts.facts.filter(([claim, id]) => {
      if (fateOf(id) !== "open") return !afresh && (fateOf(id) === "removed" || restores === "nothing");
      if (said.has(claim)) stillSaid.add(`${id} ${row.source}`);
      return said.has(claim);
    });
  }
  const withdrawn = await withdraw(tx, updates, stillSaid);
  for (const { text } of withdrawn) removed[text === null ? "relations" : "observations"]++;
  removed.entities = await release(tx, updates);

  const before = await Names.load(tx, distinct(updates.map(({ note }) => note?.name)));
  const fresh: { update: FileUpdate; said?: string; item: ImportBatch[number] }[] = [];
  for (const update of updates) {
    const { note, row, gifts, afresh } = update;
    const [state, entity] = [noteStateOf(row), entityOf(update)];
    if (!note || !entity) {
      // An entity that someone removed stays noted, so that the file's return does not bring it back.
      if (entityFate(row.entity_id ?? 0) === "open" || update.file) [row.note, row.entity_id] = [null, null];
      continue;
    }
    const found = before.spacedLike(note.name) ?? before.aliased(note.name);
    const existing = found?.hidden ? undefined : found;
    const last = state?.name === short(note.name) ? state : undefined;
    const wasUndone = entityFate(row.entity_id ?? 0) === "undone" && restores !== "nothing";
    const isRemoved = last && !existing && !afresh && !wasUndone;
    const lacked = (all: string[] = [], had: string[] = []): string[] =>
      all.filter((one) => !existing || wasUndone || !had.includes(short(one)));
    const claims = claimsOf(update);
    const relations = claims.filter(({ record }) => record.kind === "relation").length;
    const { handles, links, binding } = note;
    row.note = JSON.stringify({
      ...{ handles, links, binding, relations, observations: claims.length - relations },
      name: short(note.name),
      type: short(entity.type ?? ""),
      tags: (entity.tags ?? []).map(short),
      aliases: (entity.aliases ?? []).map(short),
      made: !existing || Boolean(last?.made) || (adopts && !state),
    } satisfies NoteState);
    if (isRemoved) continue;
    const record = { ...entity, tags: lacked(entity.tags, last?.tags), aliases: lacked(entity.aliases, last?.aliases) };
    fresh.push({ update, item: { ...(note.records[0] as ImportBatch[number]), record } });
    const known = new Set(gifts.facts.map(([claim]) => claim));
    for (const item of claims) {
      const said = saidBy(item.record);
      if (known.has(said)) unchanged[item.record.kind === "relation" ? "relations" : "observations"]++;
      else fresh.push({ update, said, item: { ...item, record: cited(item.record, row.source) } });
    }
  }
  const batch = await underKnownNames(
    tx,
    fresh.map(({ item }) => item),
  );
  const totals = await storeRecords(tx, batch, undefined, isNew);
  await tx.flush();

  const names = await Names.exactly(
    tx,
    batch.flatMap(({ record }) => endsOf(record)),
  );
  const claims = batch.map(({ record }) => claimIn(record, names));
  const stored = groupBy(await findExactly(tx, distinct(claims), () => true), (fact) => fact.key);
  const adopted = new Map<Fact, string>();
  for (const [index, { update, said }] of fresh.entries()) {
    const [claim, [subject = ""]] = [claims[index], endsOf(batch[index]?.record as ImportRecord)];
    if (said === undefined) update.row.entity_id = names.exact(subject)?.id ?? null;
    const fact = claim && stored.get(factKey(claim))?.find((one) => sameClaim(one, claim));
    if (fact && said) update.gifts.facts.push([said, fact.id]);
    if (fact && adopts && fact.source === null) adopted.set(fact, update.row.source);
  }
  // Format 1 stored a note's facts without their source.
  for (const fact of await fromFiles(tx, [...adopted.keys()])) tx.edit("facts", fact, { source: adopted.get(fact) });
  await removeUnusedEnds(tx, withdrawn);
  totals.known.observations += unchanged.observations;
  totals.known.relations += unchanged.relations;
  return { ...totals, removed };
}

function cited(record: ImportRecord, source: string): ImportRecord {
  if (record.kind !== "entity") return { ...record, source } as ImportRecord;
  return { ...record, observations: observationsOf(record).map((one) => ({ ...one, source })) };
}

const endsOf = (record: ImportRecord): string[] =>
  record.kind === "relation" ? [record.from, record.to] : record.kind === "entity" ? [record.name] : [];

function claimIn(record: ImportRecord, names: Names): Claim | undefined {
  const [subject, object] = endsOf(record).map((name) => names.named(name));
  if (record.kind === "relation") return subject && object && relation(subject, record.relation, object);
  const [said] = observationsOf(record as EntityRecord);
  return subject && said && observation(subject, said.text);
}

/** Those that are a file's word, and not that of someone who cited or corrected it. */
async function fromFiles<Row extends Pick<Fact, "learned_in">>(tx: Writer, rows: Row[]): Promise<Row[]> {
  const changes = byId(await changesById(tx, distinct(rows.map((row) => row.learned_in))));
  return rows.filter((row) => READS_FILES.test(changes.get(row.learned_in)?.operation ?? ""));
}

/** Removes what the notes no longer say, unless another writer or source says it, or it is pinned or a rule. */
async function withdraw(tx: Writer, updates: FileUpdate[], stillSaid: Set<string>): Promise<Fact[]> {
  const sources = updates.flatMap(({ row }) => (row.note === null ? [] : row.source));
  const repeats = await fromFiles(tx, await tx.find("restatements", "source", sources));
  tx.remove(
    "restatements",
    repeats.filter(({ fact_id, source }) => !stillSaid.has(`${fact_id} ${source}`)),
  );
  await tx.flush();
  const stated = await fromFiles(tx, await tx.find("facts", "source", sources));
  const unsaid = stated.filter(({ id, source }) => !stillSaid.has(`${id} ${source}`));
  const restated = await restatementsOf(tx, unsaid);
  const quoted = new Set((await tx.find("evidence", "fact_id", idsOf(unsaid))).map((row) => row.fact_id));
  const going = unsaid.filter((fact) => {
    if (fact.standing === PINNED || fact.rule) return false;
    const heir = heirAmong(restated.get(fact.id));
    if (heir) tx.edit("facts", fact, { ...handedTo(fact, heir), standing: fact.standing });
    return !heir && !quoted.has(fact.id);
  });
  await removeFacts(tx, going);
  return going;
}

/** Takes from each entity what its note no longer says of it. One that only its note stood for goes, and is counted. */
async function release(tx: Writer, updates: FileUpdate[]): Promise<number> {
  const ids = distinct(updates.map(({ row }) => row.entity_id));
  const entities = byId(await tx.find("entities", "id", ids));
  const aliases = groupBy(await tx.find("aliases", "entity_id", ids), (alias) => alias.entity_id);
  const own = new Set(updates.flatMap(({ spot, from }) => [spot, from]));
  const rows = tx.session.sql.selectFrom("read_files").select(["spot", "entity_id"]);
  const sharing = await rows.where("project_id", "=", tx.project.id).where("entity_id", "in", ids).execute();
  const shared = new Set(sharing.flatMap(({ spot, entity_id }) => (own.has(spot) ? [] : entity_id)));
  let released = 0;
  for (const update of updates) {
    const [state, entity] = [noteStateOf(update.row), entities.get(update.row.entity_id ?? 0)];
    if (!state || !entity) continue;
    entities.delete(entity.id);
    const now = state.name === short(update.note?.name ?? "") ? entityOf(update) : undefined;
    if (!now && shared.has(entity.id)) continue;
    const isLost = (one: string, had: string[], has: string[] = []): boolean =>
      had.includes(short(one)) && !has.includes(one);
    const names = aliases.get(entity.id) ?? [];
    const lost = names.filter(({ name }) => isLost(name, state.aliases, now?.aliases));
    tx.remove("aliases", lost);
    const tags = tagsOf(entity).filter((tag) => !isLost(tag, state.tags, now?.tags));
    const type = now && short(entity.type) === state.type ? (now.type ?? DEFAULT_TYPE) : entity.type;
    const edited = tx.edit("entities", entity, { type, tags: JSON.stringify(tags) });
    if (now || !state.made || tags.length > 0 || names.length > lost.length) continue;
    const facts = await factsTouching(tx, [entity.id]);
    if (facts.some(({ subject_id }) => subject_id === entity.id)) continue;
    if ((await withAttachments(tx, [entity.id])).length > 0) continue;
    released++;
    // Links to it now lead to no note.
    if (facts.length > 0) tx.edit("entities", edited, { type: "", properties: null, hidden: 1 });
    else await tx.flush().then(() => removeEntities(tx, [edited]));
  }
  await tx.flush();
  return released;
}
