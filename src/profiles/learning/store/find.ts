import { existsSync } from "node:fs";
import { absolutePath } from "../../../base/paths.ts";
import { projectOfStore, suffixFor } from "../../../features/transfer/store-projects.ts";
import type { Profile } from "../../profile.ts";
import { adoptLearning, learningKey } from "./import.ts";

const DEFAULT_PATH = "~/.knowledge_graph/knowledge.db";

export const findStore: Profile["findStore"] = async (db, env) => {
  const named = env.KNOWLEDGE_GRAPH_DB_PATH || undefined;
  const path = absolutePath(named ?? DEFAULT_PATH);
  const adopted = await projectOfStore(db, learningKey(path));
  if (!named && !adopted && !existsSync(path)) return undefined;
  return { project: adopted ?? `learning${suffixFor(learningKey(path))}`, adopt: adoptLearning(path) };
};
