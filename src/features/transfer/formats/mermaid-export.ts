import { mermaidLine } from "../../../knowledge/mermaid.ts";
import type { Exporter } from "./format.ts";
import { draw } from "./graph-pages.ts";

/** Mermaid's lowest defaults for `maxEdges` (5,000 in version 13) and `maxTextSize`. Only a viewer can raise them. */
const MOST = { edges: 500, characters: 50_000 };

export const mermaidExporter: Exporter = {
  mediaType: "text/vnd.mermaid",
  extension: "mmd",
  async toStream({ graph, output, notice }) {
    let characters = 0;
    function counted(chunk: string): Promise<void> {
      characters += chunk.length;
      return output(chunk);
    }
    const written = await graph.read((view) =>
      draw(
        view,
        { output: counted, notice },
        {
          opening: `${mermaidLine.opening}\n`,
          nodes: (entities) =>
            entities.map(({ id, name, hidden }) => `${mermaidLine[hidden ? "placeholder" : "node"](id, name)}\n`),
          edge: (link) => `${mermaidLine.link(link.subject_id, link.predicate ?? "", link.object_id ?? 0)}\n`,
          closing: "",
        },
      ),
    );
    if (written.relations > MOST.edges || characters > MOST.characters) {
      notice(
        `The diagram is whole, but a viewer may refuse more than ${MOST.edges} links or ${MOST.characters} characters unless it ` +
          "raises maxEdges and maxTextSize. For a part, use `cairn explore NAME --format mermaid`; for all of it, GraphML.",
      );
    }
    return written;
  },
};
