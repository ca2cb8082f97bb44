import { byId, distinct } from "../../../base/lists.ts";
import { changesById } from "../../../graph/journal.ts";
import type { View } from "../../../graph/view.ts";
import { memberBehind, memberOf } from "../../../knowledge/entities/me.ts";
import { holderOfHandOffs, isHandOff } from "../../../knowledge/hand-offs.ts";
import type { Candidate } from "./pool.ts";

/** Leaves out other members' hand-offs and chats. Given unasked, their "we" and "User" would pass for the caller's. */
export async function withoutOthersChats(view: View, candidates: Candidate[]): Promise<Candidate[]> {
  const storedIn = ({ document }: Candidate): number | undefined =>
    document.kind === "passage" && document.passage.speaker !== null ? document.passage.added_in : undefined;
  const holderOf = ({ document }: Candidate): number | undefined =>
    document.kind === "fact" && isHandOff(document.entity) ? document.entity.id : undefined;
  const changes = byId(await changesById(view, distinct(candidates.map(storedIn))));
  const own = candidates.some(holderOf) ? (await holderOfHandOffs(view)).entity?.id : undefined;
  return candidates.filter(
    (one) =>
      [undefined, own].includes(holderOf(one)) &&
      [undefined, memberOf(view)].includes(memberBehind(changes.get(storedIn(one) ?? 0))),
  );
}
