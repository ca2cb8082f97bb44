import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { masked } from "../../base/secrets.ts";
import { count, quoted } from "../../base/text.ts";
import type { Writer } from "../../graph/writer.ts";
import { searchService } from "../../knowledge/search.ts";
import { prepareExact, textsOf, versionOf } from "../../knowledge/sources/exact.ts";
import { unknownSource } from "../../knowledge/sources/read.ts";
import { deliver, type PreparedSource } from "../../knowledge/sources/store.ts";
import { renameSource } from "../../knowledge/sources/versions.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../ops/define.ts";
import { checkActionFields } from "../../ops/fields.ts";
import { removeSource } from "../memory/index.ts";

const ABSENT = "none";

const edit = z.object({
  action: z.enum(["put", "rename", "delete"]).describe("delete forgets it, as forget does a source"),
  name: filled(limited("name")).describe("The source's name"),
  text: redacted(z.string()).optional().describe("put: all of its text, which may be empty"),
  title: redacted(z.string()).optional().describe("put: its title"),
  searchBy: z
    .array(redacted(z.string()))
    .optional()
    .describe("put: what document_list scores in place of the text. If empty, it gets no score"),
  to: filled(limited("name")).optional().describe("rename: a name that no source has"),
  ifVersion: z
    .string()
    .optional()
    .describe(`Fail unless it still has this version, from document_read. "${ABSENT}": unless it does not exist`),
});
type Edit = z.output<typeof edit>;

export const documentWrite = defineOp({
  name: "document_write",
  summary: "Write, rename or delete documents: sources that read back exactly. All the edits are made, or none.",
  access: "agent",
  destructive: true,
  cli: {
    unlisted: true,
    item: "edits",
    args: ["action", "name"],
    examples: ['put notes/todo.md --text "Buy tea"', "rename notes/todo.md --to notes/done.md"],
  },
  input: z.object({ edits: z.array(edit).describe("Made in order") }),
  output: z.object({ change: changeField, edits: z.int() }),

  async run({ edits }, { graph, notice, runtime }) {
    checkActionFields(edits, {
      put: { needs: ["name", "text"], may: ["title", "searchBy", "ifVersion"] },
      rename: { needs: ["name", "to"], may: ["ifVersion"] },
      delete: { needs: ["name"], may: ["ifVersion"] },
    });
    const deliveries = new Map<Edit, PreparedSource>();
    for (const one of edits) {
      const { action, name, to = name, text } = one;
      // Redacted, two such names would be one.
      if (action !== "delete" && masked(to) !== to)
        throw invalid("Nothing was changed: a name holds what looks like a key or password.", "Use another name.");
      if (text !== undefined) deliveries.set(one, await prepareExact({ ...one, text }));
    }
    return graph.write(async (tx) => {
      for (const one of edits) {
        await check(tx, one);
        const delivery = deliveries.get(one);
        if (delivery) await deliver(tx, delivery, { notice, search: runtime.use(searchService) });
        else if (one.to !== undefined) await renameSource(tx, one.name, { name: one.to });
        else await removeSource(tx, one.name);
        await tx.flush();
      }
      return { edits: edits.length };
    });
  },

  text: ({ change, edits }) => `Made ${count(edits, "edit")}. ${changeLine(change)}`,
});

async function check(tx: Writer, { action, name, ifVersion }: Edit): Promise<void> {
  const deliveries = await tx.find("sources", "name", [name]);
  if (deliveries.some(({ place }) => place !== null)) {
    throw invalid(
      `Nothing was changed: ${quoted(name)} is read from a file, which alone gives its versions.`,
      "Edit the file, or use another name.",
    );
  }
  if (action === "rename" && deliveries.length === 0) throw unknownSource(name);
  if (ifVersion === undefined) return;
  const text = (await textsOf(tx, deliveries)).get(name);
  if (ifVersion === (text === undefined ? ABSENT : versionOf(text))) return;
  throw new CairnError("document_changed", {
    kind: "conflict",
    message: `Nothing was changed: ${quoted(name)} ${ifVersion === ABSENT ? "exists already" : "has changed since it was read"}.`,
    fix: "Read it, and make the edit on what it says now.",
  });
}
