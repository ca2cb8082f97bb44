// What a language model is shown beside a chunk: the stored names, who the user is, and the facts that it may end.
import { byId } from "../../../base/lists.ts";
import { masked } from "../../../base/secrets.ts";
import { clip, squeeze } from "../../../base/text.ts";
import { Names } from "../../../graph/entities.ts";
import { endOf, endsOf, startOf } from "../../../graph/facts.ts";
import type { Entity, Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { isSelfName, ownEntity } from "../../../knowledge/entities/me.ts";
import { isHandOff } from "../../../knowledge/hand-offs.ts";
import type { JobContext } from "../../../ops/jobs.ts";
import { factsTouching, indexerService, type Piece, piecesOf } from "../../recall/index.ts";
import { type Chunk, isUser, type Known } from "../extractor.ts";
import type { Run } from "../run.ts";
import { knownFor } from "./known.ts";

const MOST_FACTS = 60;
/** Of one entity's newest facts. */
const MOST_OF = { user: 40, other: 8 };
/** A longer text is a document, of which a later one seldom ends the whole. */
const LONGEST_FACT = 400;
const LONGEST_NAME = 120;

/** Call it outside any transaction, since it may wait briefly for the embedding model. */
export async function shownWith(
  { runtime, signal, read }: Pick<JobContext<unknown>, "runtime" | "signal" | "read">,
  chunk: Chunk,
  run?: Pick<Run, "sourceType">,
): Promise<Known> {
  // Only a profile's runs have a source type.
  const exact = typeof run?.sourceType === "string";
  const indexer = await read(async (view) => {
    const indexer = await runtime.use(indexerService)?.of(view);
    const hasFacts = await view.open("facts").limit(1).executeTakeFirst();
    return hasFacts && (await indexer?.progress(view))?.embedded ? indexer : undefined;
  });
  const pieces = await piecesOf(chunk.passages.map(({ text }) => text).join("\n"), indexer, signal);
  return read(async (view) => {
    const known = await knownFor(view, chunk);
    const given = known.entities.map(({ name }) => name);
    const names = await Names.load(view, given);
    const named = given.flatMap((name) => names.candidates(name));
    const user = exact ? undefined : await ownEntity(view);
    const speaks = chunk.passages.some(({ speaker }) => isUser(speaker)) || named.some(({ id }) => id === user?.id);
    const facts = await bearingOn(view, pieces, named, user, speaks);
    const ends = await endsOf(view, facts);
    const shown = facts.filter(({ subject_id }) => !isHandOff(ends.get(subject_id) as Entity));
    const nameOf = (id: number | null): string =>
      id === user?.id ? "User" : clip(ends.get(id ?? 0)?.name ?? "", LONGEST_NAME);
    const aliases = user ? [user, ...(await view.find("aliases", "entity_id", [user.id]))] : [];
    return {
      ...known,
      exact,
      user: aliases.map(({ name }) => name).filter((name) => !isSelfName(name)),
      facts: shown.map((fact) => ({ id: view.publicId("fact", fact.id), text: lineOf(fact, nameOf) })),
    };
  });
}

/** The user's own come first. Every read is bounded, whatever the size of the graph. */
async function bearingOn(
  view: View,
  pieces: Piece[],
  named: Entity[],
  user: Entity | undefined,
  speaks: boolean,
): Promise<Fact[]> {
  const touching = async (own?: Entity): Promise<Fact[]> =>
    (await factsTouching(view, pieces, own)).map(({ fact }) => fact);
  const own = user && speaks ? [...(await touching(user)), ...(await newestOf(view, user, MOST_OF.user))] : [];
  const others = await touching();
  for (const entity of named) others.push(...(await newestOf(view, entity, MOST_OF.other)));
  const usable = (facts: Fact[]): Fact[] =>
    [...byId(facts).values()].filter(({ text }) => (text?.length ?? 0) <= LONGEST_FACT);
  const chosen = usable([...usable(own).slice(0, MOST_OF.user), ...others, ...own]).slice(0, MOST_FACTS);
  return chosen.sort((a, b) => a.id - b.id);
}

/** Those that are not over, with the entity at either end. */
async function newestOf(view: View, { id }: Entity, most: number): Promise<Fact[]> {
  const open = view
    .open("facts")
    .where((eb) => eb.or([eb("valid_until_ms", "is", null), eb("valid_until_ms", ">", view.now)]))
    .limit(most);
  const facts = [
    ...(await open.where("subject_id", "=", id).orderBy("position", "desc").execute()),
    ...(await open.where("object_id", "=", id).execute()),
  ];
  return facts
    .filter((fact) => startOf(fact) < endOf(fact))
    .sort((a, b) => b.id - a.id)
    .slice(0, most);
}

function lineOf(fact: Fact, nameOf: (id: number | null) => string): string {
  const { subject_id, text, predicate, object_id, valid_from } = fact;
  const said = text === null ? ` ${predicate} ${nameOf(object_id)}` : `: ${text}`;
  return squeeze(masked(`${nameOf(subject_id)}${said}${valid_from ? ` (from ${valid_from})` : ""}`));
}
