import type { Arrow } from "../../base/cycles.ts";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { addFact, type Claim, factKey, holdsAt } from "../../graph/facts.ts";
import { liftRejections } from "../../graph/rejections.ts";
import { recordRepeats } from "../../graph/restatements.ts";
import { type Fact, UNREVIEWED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import type { TopicLinkType } from "./topic.ts";

/** Its ends are the ids of topics' entities. A prerequisite goes `from` the topic that is learned first. */
export interface NewTopicLink extends Arrow {
  type: TopicLinkType;
  strength?: number;
  reasoning?: string | null;
  /** For an import. Kept in the properties, as an ISO time. */
  createdAt?: number;
}

export interface LinkOptions {
  /** They start unreviewed, whoever brings them. */
  imported?: boolean;
}

const claimOf = ({ from, to, type }: NewTopicLink): Claim => ({
  subject_id: from,
  text: null,
  predicate: type,
  object_id: to,
});

/** The facts that hold now and say what these links do. */
export async function findLinks(view: View, links: readonly NewTopicLink[]): Promise<Fact[]> {
  const facts = await view.find("facts", "key", distinct(links.map((link) => factKey(claimOf(link)))));
  return facts.filter((fact) => holdsAt(fact, view.now));
}

/** Returns each link's fact, in order. One that is there already is left as it is. Throws `prerequisite_cycle`. */
export async function addLinks(
  tx: Writer,
  links: readonly NewTopicLink[],
  { imported = false }: LinkOptions = {},
): Promise<{ fact: Fact; added: boolean }[]> {
  await tx.flush();
  const held = new Map((await findLinks(tx, links)).map((fact) => [fact.key, fact]));
  const results = links.map((link) => {
    const { strength, reasoning, createdAt } = link;
    checkSize("fact", reasoning ?? "", "a link's reasoning");
    const key = factKey(claimOf(link));
    const twin = held.get(key);
    if (twin) return { fact: twin, added: false };
    const created = createdAt === undefined ? undefined : new Date(createdAt).toISOString();
    const json = JSON.stringify({ strength, reasoning: reasoning ?? undefined, createdAt: created });
    const fact = addFact(tx, claimOf(link), {
      key,
      properties: json === "{}" ? null : json,
      ...(imported && { standing: UNREVIEWED }),
    });
    held.set(key, fact);
    return { fact, added: true };
  });
  await recordRepeats(tx, results, { imported });
  const added = links.filter((_, index) => results[index]?.added);
  await tx.flush();
  if (tx.byOwner && !imported && tx.project.has_rejections) await liftRejections(tx, added.map(claimOf));
  return results;
}
