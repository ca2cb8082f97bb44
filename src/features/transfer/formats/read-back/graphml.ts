// The GraphML that Cairn exports, which has an element a line. Other programs' GraphML is not recognised.
import { z } from "zod";
import { streamImporter } from "../../import-file.ts";
import type { Importer } from "../format.ts";
import { byLine, decoded, type LineReader, NOT_AS_WRITTEN } from "./lines.ts";

const OWN_KEY = '<key id="edge_factSource" for="edge" attr.name="factSource" attr.type="string"/>';
const FRAME = /^(<\?xml |<\/?(graphml|graph|key)\b|$)/;
const ELEMENT =
  /^<(node|edge) id="(\w+)"(?: source="(\w+)" target="(\w+)")?>((?:<data key="\w+">[^<]*<\/data>)*)<\/\1>$/;

function listIn(json = "[]"): string[] | undefined {
  try {
    return z.array(z.string()).parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function begin(): LineReader {
  const names = new Map<string, string>();
  return (line) => {
    if (FRAME.test(line)) return undefined;
    const [, kind, id = "", source = "", target = "", content = ""] = ELEMENT.exec(line) ?? [];
    const pairs = Array.from(content.matchAll(/_(\w+)">([^<]*)</g), ([, key, text = ""]) => [
      key,
      decoded(text, /&#(\d+);/g),
    ]);
    const { label, type, validFrom, validUntil, factSource, ...rest }: Record<string, string> =
      Object.fromEntries(pairs);
    if (!label) return NOT_AS_WRITTEN;
    if (kind === "edge") {
      const [from, to] = [names.get(source), names.get(target)];
      if (!from || !to) return "it links a node that the file lacks";
      return { kind: "relation", from, relation: label, to, validFrom, validUntil, source: factSource };
    }
    const [tags, observations] = [listIn(rest.tags), listIn(rest.observations)];
    if (!tags || !observations) return NOT_AS_WRITTEN;
    names.set(id, label);
    if (rest.placeholder) return undefined;
    const properties = rest.subdomain && JSON.stringify({ subdomain: rest.subdomain });
    return { kind: "entity", name: label, type, tags, observations, properties };
  };
}

export const graphmlImporter: Importer = streamImporter(
  ({ head }) => /^\s*<\?xml /.test(head.toString("utf8", 0, 20)) && head.includes(OWN_KEY),
  byLine(begin),
);
