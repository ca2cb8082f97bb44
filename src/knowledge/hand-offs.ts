// A hand-off is a fact on an entity of its own: one for a project, or on a team for each user, whatever the client.
import { distinct, idsOf } from "../base/lists.ts";
import { Names } from "../graph/entities.ts";
import { unendedAt } from "../graph/facts.ts";
import { type Entity, type Fact, PINNED, UNREVIEWED } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import type { Writer } from "../graph/writer.ts";
import { memberIn, namedForCaller } from "./entities/me.ts";
import { madeByOthers } from "./entities/members.ts";
import type { Item, ItemOutcome } from "./facts/place.ts";

export const HAND_OFF = "chat hand-off";
export const HAND_OFF_PATH = "handoff";

export const isHandOff = ({ type }: Entity): boolean => type === HAND_OFF;

/** The second is for when an entity of another type has the first. */
const NAMES = ["Where we left off", "Where the last chat left off"] as const;

/** The entity that has the caller's hand-offs, or else the name to make it under. A member keeps a plain one that they brought. */
export async function holderOfHandOffs(view: View): Promise<{ name: string; entity?: Entity }> {
  const own = await namedForCaller(view, NAMES);
  const all = distinct([...own, ...NAMES]);
  const names = await Names.load(view, all);
  const places = all.map((name) => ({ name, entity: names.resolve(name) }));
  const others = await madeByOthers(view, idsOf(distinct(NAMES.map((name) => names.resolve(name)))));
  const isOwn = ({ name, entity }: (typeof places)[number]): boolean =>
    entity !== undefined && isHandOff(entity) && (memberIn(name) !== undefined || !others.has(entity.id));
  return (
    places.find(isOwn) ?? places.find(({ name, entity }) => !entity && own.includes(name)) ?? { name: own[0] as string }
  );
}

/** The caller's hand-offs that stand, newest first. There are several only if the owner pinned or kept one since replaced. */
export async function handOffsOf(view: View): Promise<Fact[]> {
  const { entity } = await holderOfHandOffs(view);
  if (!entity) return [];
  const facts = await view.open("facts").where("subject_id", "=", entity.id).where(unendedAt(view.now)).execute();
  return facts.sort((a, b) => b.id - a.id);
}

export async function handOffItem(view: View, text: string): Promise<Item> {
  const last = (await handOffsOf(view)).find(({ standing }) => standing !== PINNED);
  const replaces = last && view.publicId("fact", last.id);
  return { path: HAND_OFF_PATH, about: (await holderOfHandOffs(view)).name, type: HAND_OFF, text, replaces };
}

/** Takes away the unreviewed hand-offs that this one replaced, so that only the latest waits for review. History keeps them. */
export async function dropReplacedHandOffs(tx: Writer, { id, status, ended = [] }: ItemOutcome): Promise<void> {
  if (status === "rejected") return;
  await tx.flush();
  const replaced = await tx.find(
    "facts",
    "id",
    ended.map((one) => tx.parseId("fact", one) ?? 0),
  );
  tx.remove(
    "facts",
    replaced.filter(({ standing }) => standing === UNREVIEWED),
  );
  if (status !== "pending") return;
  const earlier = tx
    .open("proposals")
    .where("about", "=", (await holderOfHandOffs(tx)).name)
    .where("type", "=", HAND_OFF);
  tx.remove("proposals", await earlier.where("id", "!=", tx.parseId("fact", id) ?? 0).execute());
}
