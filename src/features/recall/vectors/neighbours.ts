import type { Database } from "../../../db/database.ts";
import { findProject } from "../../../graph/projects.ts";
import { View } from "../../../graph/view.ts";
import { blocksSince } from "./blocks.ts";
import { holding, reading } from "./projects.ts";
import { toUnit } from "./quantize.ts";
import { BLOCK_IDS } from "./signs.ts";
import { findSet, readVectors } from "./store.ts";

/** A smaller set is scanned in about a millisecond, which no graph beats. */
const GRAPH_FROM = 2000;

/**
 * Brings one more block of a large set into the database's own index, where it has one. False if there is nothing to
 * do. Adding to a graph is slow, so it is done after the vectors are stored, and without the project's lock.
 */
export async function extendGraph(db: Database, project: string, model: string): Promise<boolean> {
  const state = await reading(db, project, async (view) => {
    const set = view.session.neighbours && (await findSet(view, model));
    if (!set || set.vectors < GRAPH_FROM) return undefined;
    return { set, reached: await view.session.neighbours?.sequence(set.id) };
  });
  if (!state || state.reached === state.set.sequence) return false;
  return state.reached === undefined ? createGraph(db, project, model) : addBlock(db, project, model);
}

/** Whether the set has a graph that lacks some of its blocks. */
export async function isGraphBehind(view: View, model: string): Promise<boolean> {
  const set = await findSet(view, model);
  if (!set || set.vectors < GRAPH_FROM) return false;
  return ((await view.session.neighbours?.sequence(set.id)) ?? set.sequence) < set.sequence;
}

async function createGraph(db: Database, project: string, model: string): Promise<boolean> {
  const created = await holding(db, project, async (view) => {
    const { neighbours } = view.session;
    const set = await findSet(view, model);
    if (!set || !neighbours) return false;
    return (
      (await neighbours.sequence(set.id)) !== undefined || neighbours.create(set.project_id, set.id, set.dimensions)
    );
  });
  return created === true;
}

function addBlock(db: Database, name: string, model: string): Promise<boolean> {
  return db.write(async (session) => {
    await session.lock(`vector graph ${model} ${name}`);
    const project = await findProject(session, name);
    if (!project) return false;
    const view = new View(session, project);
    const set = await findSet(view, model);
    const reached = set && (await session.neighbours?.sequence(set.id));
    if (!set || reached === undefined) return false;
    const [block] = await blocksSince(view, set, reached, 1);
    if (!block) return false;
    const ids = Array.from({ length: BLOCK_IDS }, (_, offset) => block.base + offset);
    const rows = (await readVectors(view, set, ids)).map(({ id, kind, digest, bytes }) => ({
      id,
      kind,
      digest,
      vector: toUnit(bytes),
    }));
    await session.neighbours?.replace(set.id, [block.base, block.base + BLOCK_IDS], rows, block.sequence);
    return true;
  });
}
