// What a fact or proposal that waits for review does to other facts, in the words that the owner is shown.
import { z } from "zod";
import { byId, distinct } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { type Fact, STANDINGS } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { sentence } from "../facts/present.ts";

const LONGEST_STATEMENT = 400;

export const effectSchema = z.object({
  kind: z
    .enum(["ends", "dates", "ended", "corrected"])
    .describe("Keeping it ends the other or gives it a start, or it has already ended or corrected the other"),
  id: z.string(),
  statement: z.string().describe("What the other says"),
  standing: z.enum([...STANDINGS, "pending"]).describe("The other's. A pending one ends only if both are kept"),
  returns: z.literal(true).optional().describe("Rejecting it brings the other back"),
  says: z.string().describe("All this, in words"),
});
export type Effect = z.output<typeof effectSchema>;

export interface Affected {
  kind: Effect["kind"];
  fact: Fact;
  /** The date that the other would get, unless that is now. */
  at?: string | null;
  returns?: boolean;
  /** Several facts of one call could have ended it, and which did is not recorded. */
  shared?: boolean;
}

function inWords({ kind, fact, at, returns, shared }: Affected, statement: string): string {
  const standing = fact.rule
    ? `${fact.standing ? "a" : "an"} ${STANDINGS[fact.standing]} rule`
    : STANDINGS[fact.standing];
  const other = `“${statement}”, which ${kind === "corrected" ? "was" : "is"} ${standing}`;
  const rejecting = returns ? "Reject brings that back." : "Rejecting this alone does not bring that back.";
  return {
    ends: `Keeping it would end ${other}${at ? `, as of ${at}` : ""}.`,
    dates: `Keeping it would make ${other}, begin at ${at}.`,
    ended: `${shared ? "This, or a fact written with it," : "It"} has ended ${other}. ${rejecting}`,
    corrected: `It is a correction of ${other}. Reject removes the fact, and does not bring that back.`,
  }[kind];
}

export async function showEffects(view: View, affected: readonly Affected[]): Promise<Effect[]> {
  if (affected.length === 0) return [];
  const ends = distinct(affected.flatMap(({ fact }) => [fact.subject_id, fact.object_id]));
  // All versions, as an earlier wording may name an entity that has gone.
  const versions = await view.versions("entities").where("id", "in", ends).execute();
  const entities = byId(versions.sort((a, b) => a.added_in - b.added_in));
  return affected.map((one) => {
    const { id, subject_id, text, predicate, object_id, standing } = one.fact;
    const [about = "", to] = [subject_id, object_id].map((end) => entities.get(end ?? 0)?.name);
    const said = sentence({ about, text: text ?? undefined, relation: predicate ?? undefined, to });
    const statement = clip(said, LONGEST_STATEMENT);
    return {
      kind: one.kind,
      id: view.publicId("fact", id),
      statement,
      standing: STANDINGS[standing] ?? "unreviewed",
      returns: one.returns || undefined,
      says: inWords(one, statement),
    };
  });
}

export function endsProposal(id: string, statement: string): Effect {
  const says = `If both are kept, it ends “${statement}”, which is proposed too.`;
  return { kind: "ends", id, statement, standing: "pending", says };
}
