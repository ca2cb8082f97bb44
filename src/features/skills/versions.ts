import { invalid } from "../../base/errors.ts";
import { byId, distinct } from "../../base/lists.ts";
import { count, quoted } from "../../base/text.ts";
import { changesById, rootOf } from "../../graph/journal.ts";
import type { Version } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import type { SkillNode } from "./node.ts";

export interface NodeVersion {
  /** From 1. */
  number: number;
  /** The public id of the change that made it. */
  change: string;
  at: number;
  writer: string;
  description: string;
  body: string;
  signature: string | null;
  /** Each `origin` that the body's fact, or without one the node, had meanwhile: a pin gives it another. */
  origins: number[];
}

/** Each state of its description, body and signature, newest first. */
export async function versionsOf(view: View, node: SkillNode): Promise<NodeVersion[]> {
  const rows = await view.versions("skill_nodes").where("id", "=", node.row.id).execute();
  const texts = distinct(rows.flatMap((row) => [row.description_id, row.body_id]));
  const facts = await view.versions("facts").where("id", "in", texts).execute();
  const moments = distinct([...rows, ...facts].flatMap((row) => [row.added_in, row.removed_in])).sort((a, b) => a - b);
  const changes = byId(await changesById(view, moments));
  const versions: NodeVersion[] = [];
  for (const id of moments) {
    const stood = ({ added_in, removed_in }: Version): boolean => added_in <= id && id < (removed_in ?? id + 1);
    const [row, change, last] = [rows.find(stood), changes.get(id), versions.at(-1)];
    if (!row) continue;
    const [said, code] = [row.description_id, row.body_id].map((text) =>
      facts.find((fact) => fact.id === text && stood(fact)),
    );
    const [description, body, origins] = [said?.text ?? "", code?.text ?? "", [(code ?? row).origin]];
    if (last?.description === description && last.body === body && last.signature === row.signature) {
      last.origins = distinct([...last.origins, ...origins]);
      continue;
    }
    versions.push({
      number: versions.length + 1,
      change: view.publicId("change", change ? rootOf(change) : id),
      at: change?.at ?? row.updated_at,
      writer: change ? writerOf(change) : "",
      description,
      body,
      signature: row.signature,
      origins,
    });
  }
  return versions.reverse();
}

export function requireVersion({ name }: SkillNode, versions: NodeVersion[], number = versions.length): NodeVersion {
  const found = versions.find((version) => version.number === number);
  if (found) return found;
  throw invalid(
    `${quoted(name)} has ${count(versions.length, "version")}, so there is no version ${number}.`,
    "Choose one of those.",
  );
}

/**
 * The number of the version that a run used. The log has the change that wrote the code, which several versions share
 * after a new description or an undo. Of those, it is the one that stood when the run began.
 */
export function versionRun(view: View, versions: NodeVersion[], change: string, at: string): number | undefined {
  const origin = view.parseId("change", change) ?? 0;
  const sharing = versions.filter(({ origins }) => origins.includes(origin));
  return (sharing.find((version) => version.at <= Date.parse(at)) ?? sharing.at(-1))?.number;
}
