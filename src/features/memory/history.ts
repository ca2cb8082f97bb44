import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import type { Tables } from "../../db/database.ts";
import { nameKey } from "../../graph/entities.ts";
import { changes, changesById, changesSince, rootOf } from "../../graph/journal.ts";
import type { Change, Version } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { changeEntry, showChange } from "../../knowledge/changes/present.ts";
import { partsOfWriter } from "../../knowledge/changes/writers.ts";
import { callersNames } from "../../knowledge/entities/me.ts";
import { defineOp } from "../../ops/define.ts";
import { sinceField } from "../../ops/fields.ts";
import { hint } from "../../ops/hints.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";

const DEFAULT_LIMIT = 50;

export const changeFilters = z.object({
  about: z.string().optional().describe("An entity (even a forgotten one), a source or a fact id"),
  since: sinceField,
  writer: z.string().optional().describe("A client's or user's name"),
  connection: z.string().optional().describe("One client session, as history and status name it"),
});

export const history = defineOp({
  name: "history",
  summary: "List changes to memory, newest first: who did what, and when.",
  access: "reader",
  cli: { args: ["about?"], examples: ["--since 2h", "Mira --writer claude-code"] },
  input: changeFilters.extend({
    limit: z.int().min(1).optional().describe(`Changes a page. Default ${DEFAULT_LIMIT}`),
    ...pagingInput,
  }),
  output: z.object({ changes: z.array(changeEntry), cursor: cursorField }),

  async run({ limit = DEFAULT_LIMIT, maxTokens, cursor, ...filters }, context) {
    const page = new Page({ maxTokens, cursor }, context);
    return context.graph.read(async (view) => {
      const [from = Number.MAX_SAFE_INTEGER] = page.from;
      const found = await changesMatching(view, filters, (all) => all.where("id", "<=", from).limit(limit + 1));
      const listed: z.output<typeof changeEntry>[] = [];
      for (const change of found) {
        const shown = listed.length < limit && page.take(await showChange(view, change));
        if (!shown) return { changes: listed, cursor: page.more("changes", [change.id]) };
        listed.push(shown);
      }
      return { changes: listed };
    });
  },

  text: (result) =>
    result.changes
      .map(({ id, at, writer, continuedBy, connection, summary, undoneBy }) =>
        indent(
          `[${id}] ${at} ${writer}${continuedBy ? ` and ${continuedBy}` : ""} (connection ${connection}): ${summary}${undoneBy ? ` (undone by ${undoneBy})` : ""}`,
        ),
      )
      .join("\n") || hint("No changes."),
});

type Changes = ReturnType<typeof changesSince>;

/** The changes that pass the filters, newest first. */
export async function changesMatching(
  view: View,
  { about, since, writer, connection }: z.output<typeof changeFilters>,
  paged = (all: Changes): Changes => all,
): Promise<Change[]> {
  let query = changesSince(view, since).where("parent_id", "is", null).orderBy("id", "desc");
  if (about !== undefined) query = query.where("id", "in", await changesAbout(view, about));
  if (connection !== undefined) query = query.where("connection", "=", connection);
  if (writer !== undefined) {
    const [user = "", client = ""] = partsOfWriter(writer);
    const wrote = (eb: ExpressionBuilder<Tables, "changes">): Expression<SqlBool> =>
      eb.or([eb("client", "=", writer), eb("user_name", "=", writer), eb.and({ user_name: user, client })]);
    const continued = changes(view).clearSelect().select("parent_id").where("parent_id", "is not", null).where(wrote);
    query = query.where((eb) => eb.or([wrote(eb), eb("id", "in", continued)]));
  }
  return paged(query).execute();
}

/** Those of the names and ids that this project has changes about. */
export async function withHistory(view: View, subjects: string[]): Promise<string[]> {
  const known: string[] = [];
  for (const about of subjects) if ((await changesAbout(view, about)).length > 0) known.push(about);
  return known;
}

/** The changes that touched an entity or its facts, a source, or one fact. */
async function changesAbout(view: View, about: string): Promise<number[]> {
  // Closed versions are indexed only by the change that closed them, so these look through all of a project's.
  const closedEntities = view.versions("entities").where("removed_in", ">", 0);
  const closedFacts = view.versions("facts").where("removed_in", ">", 0);
  const namesakes = await closedEntities.where("name_key", "=", nameKey(about)).execute();
  const living = (await callersNames(view, [about])).candidates(about, { accents: true });
  const former = namesakes.filter((entity) => living.length === 0 || entity.name === about);
  const ids = distinct([...living, ...former].map((entity) => entity.id));
  const versions: Version[][] = [
    await view.versions("entities").where("id", "in", ids).execute(),
    await view.find("facts", "subject_id", ids),
    await view.find("facts", "object_id", ids),
    await closedFacts
      .where((eb) => eb.or([eb("subject_id", "in", ids), eb("object_id", "in", ids), eb("source", "=", about)]))
      .execute(),
    await view
      .versions("facts")
      .where("id", "=", view.parseId("fact", about) ?? 0)
      .execute(),
    // All their versions, as the source may have had another name.
    await view
      .versions("facts")
      .where("id", "in", view.open("facts").clearSelect().select("id").where("source", "=", about))
      .execute(),
    await view
      .versions("sources")
      .where("id", "in", view.versions("sources").clearSelect().select("id").where("name", "=", about))
      .execute(),
  ];
  for (const table of ["topics", "progress", "reviews", "misconceptions"] as const) {
    const closed = view.versions(table as "topics").where("removed_in", ">", 0);
    versions.push(await view.find(table, "entity_id", ids), await closed.where("entity_id", "in", ids).execute());
  }
  const touched = distinct(versions.flat().flatMap((version) => [version.added_in, version.removed_in]));
  return distinct((await changesById(view, touched)).map(rootOf));
}
