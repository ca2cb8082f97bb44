// The diagram that Cairn exports, which holds names and links.
import { streamImporter } from "../../import-file.ts";
import type { Importer } from "../format.ts";
import { byLine, decoded, type LineReader, NOT_AS_WRITTEN } from "./lines.ts";

const labelIn = (text: string): string => decoded(text, /#(\d+);/g);

function begin(): LineReader {
  const names = new Map<string, string>();
  return (line) => {
    if (/^(flowchart |%%|$)/.test(line)) return undefined;
    const [, id, label, closing] = /^(n\d+)[[(]"([^"]+)"([\])])$/.exec(line) ?? [];
    if (id && label) {
      names.set(id, labelIn(label));
      return closing === ")" ? undefined : { kind: "entity", name: labelIn(label) };
    }
    const [, source = "", relation, target = ""] = /^(n\d+) -->\|"([^"]+)"\| (n\d+)$/.exec(line) ?? [];
    const [from, to] = [names.get(source), names.get(target)];
    if (!relation) return NOT_AS_WRITTEN;
    return from && to
      ? { kind: "relation", from, relation: labelIn(relation), to }
      : "it links a node that the file lacks";
  };
}

export const mermaidImporter: Importer = streamImporter(
  ({ head }) => /^\s*flowchart LR\s+(n\d+[[(]"|$)/.test(head.toString("utf8", 0, 100)),
  byLine(begin),
);
