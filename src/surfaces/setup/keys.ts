import { distinct } from "../../base/lists.ts";
import { variablesOf } from "../../models/language/service.ts";
import { isRecord } from "../../ops/arguments.ts";
import type { ServerEntry } from "./entries.ts";
import { settingsIn } from "./installation.ts";
import type { ClientPlan } from "./plan.ts";

const STORE_KEY = "CAIRN_SECRET_KEY";

/**
 * Has the client give Cairn's server the keys that its settings need, or says why it will not get them. Only their names
 * are written, so a file that is committed gives nothing away.
 */
export function passKeys({ client, servers, run, notes }: ClientPlan, entry: ServerEntry): void {
  const { llm, embeddings } = { ...run.cairn.models, ...settingsIn(entry) };
  const providers = distinct([llm, embeddings].flatMap((model) => /^(?:openai|anthropic)(?=:)/.exec(model)?.[0] ?? []));
  const { env } = run.place;
  const needed: { key: string; baseUrl?: string }[] = [
    ...providers.map(variablesOf),
    ...(env[STORE_KEY] ? [{ key: STORE_KEY }] : []),
  ];
  for (const { key, baseUrl } of needed.filter((one) => !(one.key in entry.env))) {
    // Without its server's address, a key and the user's text would go to the provider instead.
    const all = baseUrl ? [key, baseUrl] : [key];
    const names = all.filter((name) => !(name in entry.env));
    const set = names.filter((name) => env[name]);
    // A compatible server may need no key.
    const isLacking = set.length === 0 && names.length === all.length && !entry.fields.envFile;
    if (client.variables === "none" && (isLacking || set.length > 0)) {
      const wanted = (set.length > 0 ? set : [key]).join(" and ");
      notes.push(
        `${client.title} will not pass on ${wanted}, and setup writes no key into a file. Add that to the "env" of "${entry.name}" in ${servers.file}.`,
      );
      continue;
    }
    if (client.variables === "listed") {
      const path = [...entry.path, "env_vars"];
      const listed = servers.listAt(path);
      const lacking = names.filter((name) => !listed.some((item) => (isRecord(item) ? item.name : item) === name));
      servers.set(path, [...listed, ...lacking]);
    }
    if (client.variables === "all but keys") servers.set([...entry.path, "env", key], `\${${key}}`);
    if (isLacking)
      notes.push(
        `Cairn needs ${key}, which is not set here. Set it where you start ${client.title}, which passes it on.`,
      );
  }
}
