// The stored chats and documents that a briefing draws on.
import { sql } from "kysely";
import { byId, distinct, groupBy } from "../../../base/lists.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { memberOf, membersBehind } from "../../../knowledge/entities/members.ts";

/** Only the latest deliveries are looked at. */
const WINDOW = 300;
const CHATS_COMPARED = 3;
const TURNS_READ = 40;
const TURNS_EACH = 2;
const MOST_TURNS = 4;
const MOST_DOCUMENTS = 12;
const OPENING_PASSAGES = 2;

export interface Delivery {
  id: number;
  name: string;
  /** Of its first passage. */
  speaker: string | null;
  date_ms: number | null;
  added_in: number;
}

const ofFirstPassage = <T>(column: string) =>
  sql<T | null>`(select ${sql.ref(`p.${column}`)} from passages p where p.project_id = sources.project_id
    and p.source_id = sources.id and p.removed_in is null limit 1)`;

/** Newest first. */
export function latestDeliveries(view: View, newest: number): Promise<Delivery[]> {
  return view
    .open("sources")
    .clearSelect()
    .select(["id", "name", "added_in"])
    .select([ofFirstPassage<string>("speaker").as("speaker"), ofFirstPassage<number>("date_ms").as("date_ms")])
    .where("id", "<=", newest)
    .orderBy("id", "desc")
    .limit(WINDOW)
    .execute();
}

/** The last turns of the chat that ended last, latest first, if that was after `since`. On a team, only one's own chats count. */
export async function endOfLastChat(view: View, deliveries: Delivery[], since = 0): Promise<Passage[]> {
  const chats = deliveries.filter(({ speaker }) => speaker !== null);
  const changes = byId(await changesById(view, distinct(chats.map(({ added_in }) => added_in))));
  const [member, members] = [await memberOf(view), await membersBehind(view, [...changes.keys()])];
  // An import stores old chats late, so a chat's own dates count where it has them.
  const timeOf = ({ date_ms, added_in }: Pick<Delivery, "date_ms" | "added_in">): number =>
    date_ms ?? changes.get(added_in)?.at ?? 0;
  const own = chats.filter(({ added_in }) => members.get(added_in) === member);
  const begunLast = own.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(0, CHATS_COMPARED);
  let last = { at: since, turns: [] as Passage[] };
  for (const { name } of distinct([...begunLast, own[0]])) {
    // A chat that is stored as it goes has a delivery for each turn or two.
    const parts = own.filter((one) => one.name === name).slice(0, MOST_TURNS);
    const turns = await passagesOf(view, parts, "desc", TURNS_READ);
    const at = turns[0] ? timeOf(turns[0]) : 0;
    if (at > last.at) last = { at, turns };
  }
  // An agent's run of progress notes must not push out what it was asked.
  const bySpeaker = [...groupBy(last.turns, ({ speaker }) => speaker).values()];
  const ranked = Array.from({ length: TURNS_EACH }, (_, n) => bySpeaker.map((turns) => turns[n]));
  return distinct(ranked.flat()).slice(0, MOST_TURNS);
}

/** The first passage of each of the newest documents, and then the second of each. */
export async function openingsOfDocuments(view: View, deliveries: Delivery[]): Promise<Passage[]> {
  const documents = groupBy(
    deliveries.filter(({ speaker }) => speaker === null),
    ({ name }) => name,
  );
  const openings: Passage[][] = [];
  for (const parts of [...documents.values()].slice(0, MOST_DOCUMENTS))
    openings.push(await passagesOf(view, parts.slice(-1), "asc", OPENING_PASSAGES));
  return distinct(Array.from({ length: OPENING_PASSAGES }, (_, n) => openings.map((first) => first[n])).flat());
}

function passagesOf(view: View, deliveries: Delivery[], order: "asc" | "desc", most: number): Promise<Passage[]> {
  return view
    .open("passages")
    .where(
      "source_id",
      "in",
      deliveries.map(({ id }) => id),
    )
    .orderBy((eb) => eb("source_id", "+", 0), order)
    .orderBy("ordinal", order)
    .orderBy("id", order)
    .limit(most)
    .execute();
}
