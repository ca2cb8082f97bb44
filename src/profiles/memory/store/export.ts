import { count } from "../../../base/text.ts";
import type { Exported, Exporter } from "../../../features/transfer/formats/format.ts";
import { entityPages, observationsAbout, relationPages } from "../../../features/transfer/formats/graph-pages.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { Entity, Fact } from "../../../graph/schema.ts";
import type { FactFilter } from "../../../knowledge/facts/exact.ts";
import type { OpContext } from "../../../ops/define.ts";
import { showsTimed, timedEntities, timedFacts, timedRelations } from "../../timed-graph.ts";

/** Writes no final newline. */
function writeLines({ graph, output }: OpContext, shows: FactFilter): Promise<Exported & { omitted: number }> {
  return graph.read(async (view) => {
    const written = { entities: 0, relations: 0, omitted: 0 };
    async function write(type: "entity" | "relation", records: object[], rows: (Entity | Fact)[]): Promise<void> {
      const lines = records.map((record, at) => toLine({ type, ...record }, rows[at]?.properties ?? null));
      if (lines.length > 0) await output((written.entities + written.relations > 0 ? "\n" : "") + lines.join("\n"));
      written[type === "entity" ? "entities" : "relations"] += lines.length;
    }
    function shown(facts: Fact[]): Fact[] {
      const kept = facts.filter((fact) => shows(fact, view.now));
      written.omitted += facts.length - kept.length;
      return kept;
    }
    for await (const page of entityPages(view)) {
      const entities = page.filter(({ hidden }) => !hidden);
      const records = timedEntities(entities, timedFacts(shown(await observationsAbout(view, entities)), view.now));
      await write("entity", records, entities);
    }
    for await (const page of relationPages(view)) {
      const links = shown(page);
      await write("relation", await timedRelations(view, links), links);
    }
    return written;
  });
}

function exporter(shows: FactFilter, ending: string, leftOut: (facts: number) => string): Exporter {
  return {
    mediaType: "application/x-ndjson",
    extension: "jsonl",
    async toStream(context) {
      const { omitted, ...written } = await writeLines(context, shows);
      if (ending && written.entities + written.relations > 0) await context.output(ending);
      if (omitted > 0) context.notice(`Left out ${leftOut(omitted)}`);
      return written;
    },
  };
}

/** The official server would take an ended or future fact for a current one, so those are left out. */
export const memoryExporter = exporter(
  holdsAt,
  "",
  (facts) =>
    `${count(facts, "ended or future fact")}. The domain format keeps such relations, and the cairn format everything.`,
);

export const domainExporter = exporter(
  showsTimed,
  "\n",
  (facts) => `${count(facts, "ended observation")}. The cairn format keeps everything.`,
);

/** A field that is set on the record beats a kept one of the same name. */
function toLine(record: object, properties: string | null): string {
  const line = JSON.stringify(record);
  return properties === null
    ? line
    : JSON.stringify({ ...JSON.parse(line), ...JSON.parse(properties), ...JSON.parse(line) });
}
