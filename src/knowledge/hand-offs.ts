// A hand-off is a fact on an entity of its own: one for a project, or on a team for each user, whatever the client.
import { Names } from "../graph/entities.ts";
import { unendedAt } from "../graph/facts.ts";
import { type Entity, type Fact, PINNED, UNREVIEWED } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import type { Writer } from "../graph/writer.ts";
import { memberOf } from "./entities/me.ts";
import type { Item, ItemOutcome } from "./facts/place.ts";

export const HAND_OFF = "chat hand-off";
export const HAND_OFF_PATH = "handoff";

export const isHandOff = ({ type }: Entity): boolean => type === HAND_OFF;

/** The second is for when an entity of another type has the first. */
const NAMES = ["Where we left off", "Where the last chat left off"] as const;

function namesFor(view: View): string[] {
  const member = memberOf(view);
  return NAMES.map((name) => (member === undefined ? name : `${name} (${member})`));
}

/** The entity that has the caller's hand-offs, or else the name to make it under. */
export async function holderOfHandOffs(view: View): Promise<{ name: string; entity?: Entity }> {
  const own = namesFor(view);
  const names = await Names.load(view, own);
  const places = own.map((name) => ({ name, entity: names.resolve(name) }));
  const holder = places.find(({ entity }) => entity && isHandOff(entity)) ?? places.find(({ entity }) => !entity);
  return holder ?? { name: own[0] as string };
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
  const earlier = tx.open("proposals").where("about", "in", namesFor(tx)).where("type", "=", HAND_OFF);
  tx.remove("proposals", await earlier.where("id", "!=", tx.parseId("fact", id) ?? 0).execute());
}
