import { z } from "zod";
import { count } from "../../base/text.ts";
import { changeField, changeLine, defineOp } from "../../ops/define.ts";
import { checkActionFields } from "../../ops/fields.ts";
import { ACTIONS, type CurriculumEdit, type CurriculumEditing, DONE, edit } from "./curriculum-edits.ts";

type Done = (typeof DONE)[number];

const amounts = Object.fromEntries(DONE.map((what) => [what, z.int().optional()])) as Record<
  Done,
  z.ZodOptional<z.ZodInt>
>;

export const curriculum = defineOp({
  name: "curriculum",
  summary: "Add, link, rename, merge or remove the topics that students learn.",
  guidance:
    "Each edit has an action and its fields. add {name, description?, domain?, difficulty?, tags?, requires?}, which " +
    "updates a known topic. link {from, to, type?, strength?, reasoning?}. unlink {from, to, type?}. " +
    "rename {name, newName}. merge {name, into}. remove {name}, with everyone's progress on it. All edits apply, or none.",
  access: "agent",
  destructive: true,
  cli: {
    item: "edits",
    args: ["action", "name?"],
    examples: [
      "add Fractions --domain maths --requires Division",
      "link --from Fractions --to Percentages",
      'merge "Fraction basics" --into Fractions',
    ],
  },
  input: z.object({ edits: z.array(edit) }),
  output: z.object({ change: changeField, ...amounts }),

  async run({ edits }, { graph, notice }) {
    checkActionFields(edits, ACTIONS);
    return graph.write(async (tx) => {
      const done: Partial<Record<Done, number>> = {};
      const did: CurriculumEditing["did"] = (what, times) => {
        if (times > 0) done[what] = (done[what] ?? 0) + times;
      };
      for (const run of runsOf(edits)) {
        await ACTIONS[run.action].apply({ tx, did, notice }, run.edits);
        await tx.flush();
      }
      return done;
    });
  },

  text(result) {
    const clauses = DONE.flatMap((what) => {
      const times = result[what];
      if (!times) return [];
      if (what === "updated") return `Updated ${count(times, "topic or link", "topics or links")}.`;
      const [verb, noun] =
        what === "linked" ? ["added", "link"] : what === "unlinked" ? ["removed", "link"] : [what, "topic"];
      return `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${count(times, noun)}.`;
    });
    return [...clauses, changeLine(result.change)].join(" ");
  },
});

/** Neighbours with one action are applied together: a whole course costs a few statements, and may come in any order. */
function runsOf(edits: CurriculumEdit[]): { action: CurriculumEdit["action"]; edits: CurriculumEdit[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const one of edits) {
    const last = runs.at(-1);
    if (last?.action === one.action) last.edits.push(one);
    else runs.push({ action: one.action, edits: [one] });
  }
  return runs;
}
