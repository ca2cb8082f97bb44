// What the bundle for Claude Desktop starts.
import { absolutePath } from "../../base/paths.ts";
import { homeOf } from "../../settings/home.ts";
import { placeOf } from "../setup/clients.ts";
import { missingPart } from "../setup/entries.ts";
import { desktopEntry, variablesOf } from "./from-setup.ts";
import { standBy, startCairn, useVariables } from "./start.ts";

const { env } = process;

/** A field of the bundle's settings. One that was never filled in arrives as its placeholder, and a copied path in quotes. */
function field(name: string): [string, string][] {
  const value = (env[`CAIRN_FIELD_${name}`] ?? "").trim().replace(/^(["'])(.*)\1$/, "$2");
  delete env[`CAIRN_FIELD_${name}`];
  return value && !value.startsWith("${user_config.") ? [[`CAIRN_${name}`, value]] : [];
}

const fields = Object.fromEntries(["DB", "SERVER", "TOKEN"].flatMap(field));
const entry = fields.CAIRN_DB || fields.CAIRN_SERVER ? undefined : desktopEntry(placeOf(env, process.cwd()));

if (entry && !missingPart(entry.words)) await standBy("claude-desktop");
else {
  useVariables({ ...(entry && variablesOf(entry, env)), ...fields });
  // The working folder may be the bundle's own, which goes when the bundle is removed or upgraded.
  if (fields.CAIRN_DB) env.CAIRN_DB = anchored(fields.CAIRN_DB);
  await startCairn([]);
}

/** A relative path starts at Cairn's folder, as in settings.json. An address that cannot be read is left for Cairn to report. */
function anchored(db: string): string {
  return /[:=]/.test(db) ? db : absolutePath(db, homeOf(undefined, env));
}
