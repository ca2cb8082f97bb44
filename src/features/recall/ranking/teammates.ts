import { distinct } from "../../../base/lists.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { othersAmong } from "../../../knowledge/entities/me.ts";
import { holderOfHandOffs, isHandOff } from "../../../knowledge/hand-offs.ts";
import { whoseTurns } from "../../../knowledge/sources/whose.ts";
import type { Document } from "../indexes/documents.ts";

const endsOf = (document: Document): Entity[] =>
  document.kind === "passage"
    ? []
    : distinct([document.entity, document.kind === "fact" ? document.object : undefined]);

/** By id, those that are of another member's chat or about their "me", and whose they are. */
export async function whoseAre(view: View, documents: readonly Document[]): Promise<Map<number, string>> {
  const whose = await whoseTurns(
    view,
    documents.flatMap((one) => (one.kind === "passage" ? one.passage : [])),
  );
  const others = await othersAmong(view, documents.flatMap(endsOf));
  for (const document of documents) {
    const [member] = distinct(endsOf(document).map(({ id }) => others.get(id)));
    if (member !== undefined) whose.set(document.id, member);
  }
  return whose;
}

/** Leaves out other members' habits, hand-offs and chats. Given unasked, they would pass for the caller's. */
export async function withoutTeammates<T extends { document: Document }>(view: View, found: T[]): Promise<T[]> {
  const holderOf = ({ document }: T): number | undefined =>
    document.kind === "fact" && isHandOff(document.entity) ? document.entity.id : undefined;
  const others = await whoseAre(
    view,
    found.map(({ document }) => document),
  );
  const own = found.some(holderOf) ? (await holderOfHandOffs(view)).entity?.id : undefined;
  return found.filter((one) => [undefined, own].includes(holderOf(one)) && !others.has(one.document.id));
}
