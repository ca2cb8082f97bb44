import { existsSync } from "node:fs";
import { type CairnError, invalid } from "../../../base/errors.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { quoted, toStorable } from "../../../base/text.ts";
import type { Database } from "../../../db/database.ts";
import type { ForeignOptions } from "../../../db/foreign.ts";
import {
  type Adoption,
  adoptIfChanged,
  adoptPart,
  importCommand,
  type StorePart,
} from "../../../features/transfer/adopt.ts";
import { databaseKey, isSqlite, shownLocation } from "../../../features/transfer/formats/databases.ts";
import { type Importer, type ImportInput, unsupportedFormat } from "../../../features/transfer/formats/format.ts";
import { importRecords } from "../../../features/transfer/import-records.ts";
import {
  describeImport,
  type ImportSummary,
  noAmounts,
  sumAmounts,
} from "../../../features/transfer/import-summary.ts";
import { suffixOfStore } from "../../../features/transfer/store-projects.ts";
import { guardPolicy } from "../../../graph/guard.ts";
import { reachProject } from "../../../ops/project-access.ts";
import { measureProject, type OldTables, projectsIn, readProject, stampOf, usingTables } from "./read.ts";

/** Where `knowledgegraph-mcp` keeps what is written with no `project_id`. */
export const KNOWLEDGEGRAPH_DEFAULT = "knowledgegraph_default_project";

/** Cairn's names for a store's projects: `home` for the one called `usual`, and its own with a suffix for any other. */
interface ProjectNames {
  usual: string;
  home: string;
  suffix: string;
}

function projectNamed(name: string, { usual, home, suffix }: ProjectNames): string {
  return name === usual ? home : toStorable(name) + suffix;
}

export const knowledgeGraphKey = (location: string, db: Database): string =>
  databaseKey("knowledgegraph", location, db);

type ProjectPart = StorePart & { project: string };

async function partsOf(store: OldTables, location: string, key: string, names: ProjectNames): Promise<ProjectPart[]> {
  const projects = await projectsIn(store);
  const rival = projects.find((name) => name !== names.usual && projectNamed(name, names) === names.home);
  if (rival !== undefined && projects.includes(names.usual)) {
    throw invalid(
      `Nothing was imported: the projects ${quoted(names.usual)} and ${quoted(rival)} of ${shownLocation(location)} would both go into ${quoted(names.home)}.`,
      `Give --project another name, such as ${names.usual}.`,
    );
  }
  const parts: ProjectPart[] = [];
  for (const project of projects) {
    const name = `Project ${quoted(project)} of ${shownLocation(location)}`;
    const source = { ...(await measureProject(store, project)), name, records: readProject(store, project) };
    parts.push({
      ...source,
      project: projectNamed(project, names),
      key: `${key} adopted ${project}`,
      keyByHand: `${key} imported ${project}`,
      command: importCommand(shownLocation(location), projectNamed(KNOWLEDGEGRAPH_DEFAULT, names)),
      import: (graph, options) => importRecords(graph, { ...source, store: options.store }, options),
    });
  }
  return parts;
}

/** `usual` is the store's project that goes into the default one. */
export function adoptKnowledgeGraph(
  location: string,
  { usual, suffix }: Omit<ProjectNames, "home">,
  options: ForeignOptions,
): Adoption {
  return async (graph, log, signal) => {
    if (!isPostgresUrl(location) && !existsSync(location)) return;
    const key = knowledgeGraphKey(location, graph.scope.db);
    await adoptIfChanged(graph, log, signal, {
      key,
      stamp: () => stampOf(location, options),
      adopt: () =>
        usingTables(location, options, async (store) => {
          if (!store) log.info({}, `${shownLocation(location)} has no tables of knowledgegraph-mcp to import.`);
          const parts = store ? await partsOf(store, location, key, { usual, suffix, home: graph.scope.project }) : [];
          let inStep = true;
          for (const part of parts) inStep = (await adoptPart(graph.in(part.project), part, log, signal)) && inStep;
          return inStep;
        }),
    });
  };
}

function notKnowledgeGraph({ path, head }: ImportInput): CairnError {
  const [kind, fix] =
    head.toString("latin1", 68, 72) === "Crn1"
      ? ["a Cairn store or backup", "Use `cairn restore` for a backup, or `cairn copy` for a store."]
      : [
          isPostgresUrl(path)
            ? "a database without the entities and relations tables of knowledgegraph-mcp, or the tables of kg-memory-mcp"
            : "an SQLite database without the entities and relations tables of knowledgegraph-mcp, or the nodes and edges of knowledge-graph-mcp",
          "For a Cairn store, use `cairn copy`. From any other, export the facts as CSV and import that.",
        ];
  return unsupportedFormat(`${shownLocation(path)} is ${kind}`, fix);
}

/** Its tables may be in its log alone, so this takes any other SQLite file, and says what one without them is. */
export const knowledgeGraphImporter: Importer = {
  recognises: ({ path, head }) =>
    isPostgresUrl(path) ? usingTables(path, {}, async (store) => store !== undefined) : isSqlite(head),

  run: (input, { dryRun }, context) =>
    usingTables(input.path, {}, async (store) => {
      if (!store) throw notKnowledgeGraph(input);
      const { graph, caller, notice } = context;
      const key = knowledgeGraphKey(input.path, graph.scope.db);
      const suffix = (await suffixOfStore(graph.scope.db, key)) ?? "";
      const home = graph.scope.project;
      const parts = await partsOf(store, input.path, key, { usual: KNOWLEDGEGRAPH_DEFAULT, home, suffix });
      const graphOf = (project: string): typeof graph => (project === home ? graph : graph.in(project));
      for (const { project } of parts) {
        await reachProject(graph.scope.db, caller, project);
        await graphOf(project).write(async (tx) => ({ allowed: guardPolicy(tx) }), { dryRun: true });
      }

      const total: ImportSummary = { ...(dryRun && { dryRun }), added: noAmounts(), known: noAmounts(), skipped: [] };
      for (const part of parts) {
        const summary = await part.import(graphOf(part.project), { ...context, dryRun, store: part.keyByHand });
        total.added = sumAmounts(total.added, summary.added);
        total.known = sumAmounts(total.known, summary.known);
        total.skipped.push(...summary.skipped.map((skip) => ({ ...skip, file: `project ${quoted(part.project)}` })));
        if (part.project === home || !total.change) total.change = summary.change ?? total.change;
        const outcome = describeImport({ ...summary, skipped: [] }).split("\n");
        notice(`Project ${quoted(part.project)}: ${(dryRun ? outcome.slice(0, -1) : outcome).join(" ")}`);
      }
      if (parts.length === 0) notice("The store holds no records.");
      return total;
    }),
};
