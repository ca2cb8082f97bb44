import { count } from "../../../base/text.ts";
import type { Exported, Exporter } from "../../../features/transfer/formats/format.ts";
import { entityPages, observationsAbout, relationPages } from "../../../features/transfer/formats/graph-pages.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { FactFilter } from "../../../knowledge/facts/exact.ts";
import type { OpContext } from "../../../ops/define.ts";
import {
  showsTimed,
  type TimedEntity,
  type TimedRelation,
  timedEntities,
  timedFacts,
  timedRelations,
} from "../../timed-graph.ts";

/** Writes no final newline. */
function writeLines({ graph, output }: OpContext, shows: FactFilter): Promise<Exported & { omitted: number }> {
  return graph.read(async (view) => {
    const written = { entities: 0, relations: 0, omitted: 0 };
    async function write(kind: "entities" | "relations", lines: string[]): Promise<void> {
      if (lines.length > 0) await output((written.entities + written.relations > 0 ? "\n" : "") + lines.join("\n"));
      written[kind] += lines.length;
    }
    function shown(facts: Fact[]): Fact[] {
      const kept = facts.filter((fact) => shows(fact, view.now));
      written.omitted += facts.length - kept.length;
      return kept;
    }
    for await (const page of entityPages(view)) {
      const entities = page.filter(({ hidden }) => !hidden);
      const records = timedEntities(entities, timedFacts(shown(await observationsAbout(view, entities)), view.now));
      await write(
        "entities",
        records.map((record, at) => toLine("entity", record, entities[at]?.properties ?? null)),
      );
    }
    for await (const page of relationPages(view)) {
      const links = shown(page);
      const records = await timedRelations(view, links);
      await write(
        "relations",
        records.map((record, at) => toLine("relation", record, links[at]?.properties ?? null)),
      );
    }
    return written;
  });
}

/** The official server would take an ended or future fact for a current one, so those are left out. */
export const memoryExporter: Exporter = {
  mediaType: "application/x-ndjson",
  extension: "jsonl",
  async toStream(context) {
    const { omitted, ...written } = await writeLines(context, holdsAt);
    if (omitted > 0)
      context.notice(
        `Left out ${count(omitted, "ended or future fact")}. The domain format keeps such relations, and the cairn format everything.`,
      );
    return written;
  },
};

export const domainExporter: Exporter = {
  mediaType: "application/x-ndjson",
  extension: "jsonl",
  async toStream(context) {
    const { omitted, ...written } = await writeLines(context, showsTimed);
    if (written.entities + written.relations > 0) await context.output("\n");
    if (omitted > 0)
      context.notice(`Left out ${count(omitted, "ended observation")}. The cairn format keeps everything.`);
    return written;
  },
};

/** A field that is set on the record beats a kept one of the same name. */
function toLine(type: "entity" | "relation", record: TimedEntity | TimedRelation, properties: string | null): string {
  const line = JSON.stringify({ type, ...record });
  return properties === null
    ? line
    : JSON.stringify({ ...JSON.parse(line), ...JSON.parse(properties), ...JSON.parse(line) });
}
