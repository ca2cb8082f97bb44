import { CairnError } from "../../base/errors.ts";
import { byId, distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { Names } from "../../graph/entities.ts";
import { cells } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { slugOf } from "./spelling.ts";
import type { TopicRow } from "./tables.ts";
import { LEARNER, loadTopics, type Topic, topicName } from "./topic.ts";

/** What a slug drops although it tells names apart, as in `C++` or `物理`. */
function residueOf(name: string): string {
  return name.toLowerCase().replace(/[^+#\p{L}\p{N}]|[a-z0-9]/gu, "");
}

const likeness = (name: string): string => `${slugOf(name)} ${residueOf(name)}`;

interface SlugOwner {
  row: TopicRow;
  name: string;
}

/** Oldest first. */
async function withNames(view: View, rows: TopicRow[]): Promise<SlugOwner[]> {
  const entities = byId(await view.find("entities", "id", cells(rows, "entity_id")));
  rows.sort((a, b) => a.id - b.id);
  return rows.map((row) => ({ row, name: topicName(row, entities.get(row.entity_id) ?? { name: "" }) }));
}

/** The topics whose slug is `base` with a number on the end. */
async function numbered(view: View, base: string): Promise<SlugOwner[]> {
  const rows = await view.open("topics").where("slug", ">", `${base}_0`).where("slug", "<", `${base}_:`).execute();
  const owners = rows.filter((row) => /^\d+$/.test(row.slug.slice(base.length + 1)));
  return withNames(view, owners);
}

/** By exact slug, then exact name (the oldest), then the slug that the text would be given. */
export async function findTopic(view: View, text: string, student = LEARNER): Promise<Topic | undefined> {
  const row =
    (await view.find("topics", "slug", [text]))[0] ?? (await byName(view, text)) ?? (await bySlug(view, text));
  return row && (await loadTopics(view, [row.entity_id], student))[0];
}

async function byName(view: View, text: string): Promise<TopicRow | undefined> {
  const entity = (await Names.exactly(view, [text])).exact(text);
  const rows = [
    ...(await view.find("topics", "entity_id", entity ? [entity.id] : [])),
    ...(await view.find("topics", "label", [text])),
  ];
  return (await withNames(view, rows)).find(({ name }) => name === text)?.row;
}

async function bySlug(view: View, text: string): Promise<TopicRow | undefined> {
  const base = slugOf(text);
  const [first] = await withNames(view, await view.find("topics", "slug", [base]));
  if (first && residueOf(first.name) === residueOf(text)) return first.row;
  return (await numbered(view, base)).find(({ name }) => likeness(name) === likeness(text))?.row;
}

/**
 * A slug for each new topic. One that is given, or that a like name holds, is refused if taken; with `renumber`, it
 * gets a number instead. Linear, even when thousands of names share the slug `node`.
 */
export async function assignSlugs(
  view: View,
  topics: readonly { name: string; slug?: string | null }[],
  renumber: boolean,
): Promise<string[]> {
  const bases = topics.map(({ name, slug }) => slug || slugOf(name));
  const names = new Map<string, string>();
  const alike = new Map<string, string>();
  const hold = (slug: string, name: string): string => {
    names.set(slug, name);
    if (slug.replace(/_\d+$/, "") === slugOf(name)) alike.set(likeness(name), slug);
    return slug;
  };
  for (const { row, name } of await withNames(view, await view.find("topics", "slug", distinct(bases))))
    hold(row.slug, name);

  const lastNumber = new Map<string, number>();
  const slugs: string[] = [];
  for (const [index, { name, slug: given }] of topics.entries()) {
    const base = bases[index] ?? "";
    const holder = names.get(base);
    if (holder === undefined) {
      slugs.push(hold(base, name));
      continue;
    }
    if (!lastNumber.has(base)) for (const other of await numbered(view, base)) hold(other.row.slug, other.name);
    const taken = given || residueOf(holder) === residueOf(name) ? base : alike.get(likeness(name));
    if (taken && !renumber) throw slugTaken(taken, names.get(taken) ?? "");
    let number = lastNumber.get(base) ?? 2;
    while (names.has(`${base}_${number}`)) number++;
    lastNumber.set(base, number);
    slugs.push(hold(`${base}_${number}`, name));
  }
  return slugs;
}

function slugTaken(slug: string, name: string): CairnError {
  return new CairnError("id_taken", {
    kind: "conflict",
    message: `Nothing was changed: the id ${quoted(slug)} already belongs to the topic ${quoted(name)}.`,
    fix: "Use that topic, or give the new one another id.",
    details: { slug },
  });
}
