import { foldCase } from "../../base/text.ts";
import { localDay } from "../../base/time.ts";
import { frame, itemText } from "../../knowledge/frame.ts";
import { framedFact } from "../../knowledge/frame-lines.ts";
import type { CallAsClient, Completer, Resource, ResourceTemplate } from "../../ops/feature.ts";
import { open } from "../memory/index.ts";
import { brief } from "./brief.ts";
import { entityNames, projectMarks } from "./lookups.ts";

/** Clients read the whole list as they start. The template reaches the rest. */
const MOST_LISTED = 500;
/** One more than MCP lets a completion hold, to know that there are more. */
const MOST_COMPLETED = 101;
const mimeType = "text/plain";

const BRIEFING = { title: "Briefing", description: "Rules, the user, where we left off, tasks and recent facts" };
const ENTITY = { title: "Entity", description: "What is known about a name, incoming relations included" };

export const resources: readonly Resource[] = [
  { uri: "cairn://briefing", name: "briefing", ...BRIEFING, mimeType, op: brief },
];

async function readEntity(read: CallAsClient, { name, project }: Record<string, string>): Promise<string | undefined> {
  const { entities, cursor } = await read(open, { names: [name], project });
  const [entity] = entities;
  if (!entity) return undefined;
  const { type, tags, facts } = entity;
  const about = [type, ...tags.map((tag) => `#${tag}`)];
  const text = frame([
    { text: itemText("entity", about, entity.name) },
    ...facts.map((fact) =>
      framedFact(fact, { notes: [`by ${fact.writer} ${localDay(fact.learnedAt)}`], longest: Number.POSITIVE_INFINITY }),
    ),
  ]);
  return cursor ? `${text}\nMore facts remain. To get them, call open with this name and cursor "${cursor}".` : text;
}

const completeName: Completer = async (read, prefix, { project }) =>
  (await read(entityNames, { prefix, project, limit: MOST_COMPLETED })).entities.map(({ name }) => name);

const completeProject: Completer = async (read, prefix) =>
  (await read(projectMarks, {})).projects.filter((name) => foldCase(name).startsWith(foldCase(prefix)));

export const templates: readonly ResourceTemplate[] = [
  {
    uriTemplate: "cairn://entity/{name}",
    name: "entity",
    ...ENTITY,
    mimeType,
    read: readEntity,
    complete: { name: completeName },
    async list(read) {
      const { entities } = await read(entityNames, { limit: MOST_LISTED });
      return entities.map(({ name, type }) => ({ variables: { name }, name, description: type }));
    },
  },
  {
    uriTemplate: "cairn://project/{project}/entity/{name}",
    name: "project-entity",
    ...ENTITY,
    title: "Entity in another project",
    mimeType,
    read: readEntity,
    complete: { project: completeProject, name: completeName },
  },
  {
    uriTemplate: "cairn://project/{project}/briefing",
    name: "project-briefing",
    ...BRIEFING,
    title: "Briefing on another project",
    mimeType,
    read: async (read, { project }) => brief.text(await read(brief, { project })),
    complete: { project: completeProject },
  },
];
