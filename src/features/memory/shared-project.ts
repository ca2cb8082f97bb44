// Recall gives ids and names from the fallback project too, so the tools that take them follow them there.
import { distinct, groupBy } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { withWrite } from "../../db/database.ts";
import { nameKey } from "../../graph/entities.ts";
import { Graph } from "../../graph/graph.ts";
import type { View } from "../../graph/view.ts";
import { callersNames, ownNames } from "../../knowledge/entities/me.ts";
import { isSelfWord, mayBePerson, SELF_WORDS } from "../../knowledge/entities/self-words.ts";
import type { Op, OpContext } from "../../ops/define.ts";
import { tagOf } from "../../ops/elsewhere.ts";

type Fields = Record<string, unknown>;

interface References {
  /** The lists whose items may each lie in either project. With none, the call goes to one as a whole. */
  lists?: string[];
  /** The fields of an item, or of the call, that hold an id or a name. An item that is text is one itself. */
  fields?: string[];
  /** A field that always means the caller's own project. */
  stays?: string;
  /** Which of these a project knows, if that is more than its ids and its entities. */
  known?(view: View, references: string[]): Promise<string[]>;
}

/** The fallback project, if the call reaches one besides its own. */
export function sharedGraph({ graph, fallbackProject }: OpContext): Graph | undefined {
  return fallbackProject === undefined || fallbackProject === graph.scope.project
    ? undefined
    : graph.in(fallbackProject);
}

async function idsAndEntities(view: View, references: string[]): Promise<string[]> {
  const names = await callersNames(view, references);
  return references.filter(
    (one) => tagOf(one) === view.project.tag || names.candidates(one, { accents: true }).length > 0,
  );
}

/** With the names that it once had, so that a call which removes a name goes to the same project when it is repeated. */
export async function everKnown(view: View, references: string[]): Promise<string[]> {
  const living = new Set(await idsAndEntities(view, references));
  const gone = references.filter((one) => !living.has(one));
  if (gone.length === 0) return references;
  const selves = [...SELF_WORDS, ...(await ownNames(view))].map(nameKey);
  const keys = [...gone.map(nameKey), ...selves];
  const entities = await view.versions("entities").where("removed_in", ">", 0).where("name_key", "in", keys).execute();
  const aliases = await view.versions("aliases").where("removed_in", ">", 0).where("name_key", "in", keys).execute();
  const had = new Set([...entities.filter(({ hidden }) => !hidden), ...aliases].map((row) => row.name_key));
  const people = entities.filter(({ hidden, type }) => !hidden && mayBePerson(type));
  const hadSelf = [...people, ...aliases].some((row) => selves.includes(row.name_key));
  return references.filter((one) => living.has(one) || had.has(nameKey(one)) || (hadSelf && isSelfWord(one)));
}

/** The operation, done in the fallback project for whatever only that one knows. */
export function reachingShared(op: Op, { lists = [], fields = [], stays, known = idsAndEntities }: References): Op {
  const referencesOf = (item: unknown): string[] =>
    typeof item === "string" ? [item] : distinct(fields.map((field) => (item as Record<string, string>)[field]));

  async function run(input: Fields, context: OpContext): Promise<Fields> {
    const graph = sharedGraph(context);
    const itemsIn = (list: string): unknown[] => (input[list] as unknown[] | undefined) ?? [];
    const items = lists.length > 0 ? lists.flatMap(itemsIn) : [input];
    const references = distinct(items.flatMap(referencesOf));
    if (!graph || references.length === 0) return op.run(input, context);
    const here = new Set(await context.graph.read((view) => known(view, references)));
    const there = new Set(here.size < references.length ? await graph.read((view) => known(view, references)) : []);
    const isThere = (item: unknown): boolean =>
      referencesOf(item).some((one) => there.has(one) && !here.has(one)) &&
      !referencesOf(item).some((one) => here.has(one) && !there.has(one));
    if (!items.some(isThere)) return op.run(input, context);

    const shared = { ...context, graph };
    const project = `project ${quoted(graph.scope.project)}`;
    // A name that neither knows may be one that an earlier edit gives, so it goes with the rest.
    const isHere = (item: unknown): boolean =>
      !isThere(item) && (referencesOf(item).length === 0 || referencesOf(item).some((one) => here.has(one)));
    if (!items.some(isHere) && input[stays ?? ""] === undefined) {
      context.notice(`This is in ${project}.`);
      return op.run(input, shared);
    }

    const part = (side: boolean): Fields => ({
      ...input,
      ...Object.fromEntries(lists.map((list) => [list, groupBy(itemsIn(list), isThere).get(side) ?? []])),
      ...(side && stays && { [stays]: undefined }),
    });
    if (!input.dryRun) await rehearse(op, part(false), context);
    const theirs = await op.run(part(true), shared);
    const ours = await op.run(part(false), context);
    context.notice(`Part of this is in ${project}${theirs.change ? `, as change ${theirs.change}` : ""}.`);
    const result = joined(ours, theirs) as Fields;
    // Outcomes that answer a list's items keep their order.
    for (const list of lists.filter((name) => name in result))
      result[list] = itemsIn(list).map((item) => ((isThere(item) ? theirs : ours)[list] as unknown[]).shift());
    return result;
  }
  return { ...op, run };
}

const REHEARSED = Symbol("rehearsed");

/** Fails as the call would, and keeps nothing. Each project has its own change, and neither is to be made alone. */
async function rehearse(op: Op, input: Fields, context: OpContext): Promise<void> {
  const { scope } = context.graph;
  const unkeyed = await context.forRehearsal();
  if (!unkeyed) return;
  const db = withWrite(unkeyed, (work) =>
    unkeyed.write((session) => work(session).then(() => Promise.reject(REHEARSED))),
  );
  await op.run(input, { ...context, graph: new Graph({ ...scope, db }), notice() {} }).catch((error: unknown) => {
    if (error !== REHEARSED) throw error;
  });
}

/** Two results as one: lists are joined and counts added. */
function joined(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (typeof a === "number" && typeof b === "number") return a + b;
  if (!a || !b || typeof a !== "object") return a ?? b;
  const keys = Object.keys({ ...a, ...b });
  return Object.fromEntries(keys.map((key) => [key, joined((a as Fields)[key], (b as Fields)[key])]));
}
