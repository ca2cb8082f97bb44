// Values as text, written as a query would write them.
import { clip } from "../../../base/text.ts";
import type { EndJson, Json, JsonObject, NodeJson, PathJson, RelationshipJson } from "../values/json.ts";

type TaggedJson = NodeJson | RelationshipJson | PathJson | { $type: "map"; entries: JsonObject };

/** As a query must spell it, except that a control character is shown by its code, so as to stay on its line. */
export function spelt(name: string): string {
  if (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name)) return clip(name, 200);
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const inner = clip(name, 200).replaceAll("`", "``");
  return `\`${inner.replace(/\p{Cc}/gu, escaped)}\``;
}

function map(entries: JsonObject): string {
  const pairs = Object.entries(entries).map(([key, value]) => `${spelt(key)}: ${notation(value)}`);
  return `{${pairs.join(", ")}}`;
}

const end = ({ name }: EndJson): string => (name === null ? "(:Fact)" : `(${map({ name })})`);

/** Names alone, or the way would be lost among the properties. */
function path({ nodes, relationships }: PathJson): string {
  const steps = nodes.map(({ id, properties: { name, text = null } }, at) => {
    const node = `(${map(name === undefined ? { text } : { name })})`;
    const next = relationships[at];
    if (!next) return node;
    return next.from.id === id ? `${node}-[:${spelt(next.type)}]->` : `${node}<-[:${spelt(next.type)}]-`;
  });
  return steps.join("");
}

export function notation(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(notation).join(", ")}]`;
  if (!("$type" in value)) return map(value);
  const form = value as TaggedJson;
  if (form.$type === "map") return map(form.entries);
  if (form.$type === "path") return path(form);
  if (form.$type === "node") return `(:${spelt(form.labels.at(-1) ?? "")} ${map(form.properties)})`;
  return `${end(form.from)}-[:${spelt(form.type)} ${map(form.properties)}]->${end(form.to)}`;
}
