import { projectOfStore, suffixFor } from "../../../features/transfer/store-projects.ts";
import type { Profile } from "../../profile.ts";
import { adoptNeo4j, loadSkillsSettings } from "./import.ts";
import { DEFAULT_BOLT_URL, neo4jKey, sourceAt } from "./neo4j-source.ts";

export const findStore: Profile["findStore"] = async (db, env) => {
  const settings = (await loadSkillsSettings()).oldStoreIn(env);
  const source = sourceAt(settings.uri, settings);
  const key = neo4jKey(source);
  const adopted = await projectOfStore(db, key);
  // The original does not start without a password, so its default address alone names no store.
  if (!source.password && settings.uri === DEFAULT_BOLT_URL) return adopted ? { project: adopted } : undefined;
  return { project: adopted ?? `skills${suffixFor(key)}`, adopt: adoptNeo4j(source) };
};
