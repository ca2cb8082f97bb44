import { count, indent } from "../../../base/text.ts";
import { defineOp } from "../../../ops/define.ts";
import { hint } from "../../../ops/hints.ts";
import { Page } from "../../../ops/paging.ts";
import { requireGoal } from "../resolve.ts";
import { asked } from "./asked.ts";
import { outsideLine } from "./outside.ts";
import { plan } from "./plan.ts";
import { DEFAULT_MINUTES, studyInput, studyOutput } from "./shapes.ts";

const VERBS = { review: "Review", gap: "Strengthen", new: "Learn" };

export const study = defineOp({
  name: "study",
  summary: "Plan a sitting: due reviews, then the gaps that block most, then new topics, each with its reason.",
  access: "reader",
  cli: { args: ["goal?"], examples: ["", "Calculus --minutes 45", "--student Ines"] },
  input: studyInput,
  output: studyOutput,

  async run({ minutes = DEFAULT_MINUTES, ...input }, context) {
    const page = new Page(input, context);
    const whole = await context.graph.read(async (view) => {
      const { student, domain, studyTime } = await asked(view, input, context.notice);
      const goal = input.goal ? await requireGoal(view, input.goal, student, context.notice) : undefined;
      return plan(view, { goal, minutes, student, domain }, studyTime);
    });
    page.spend({ ...whole, steps: [] });
    const [skip = 0] = page.from;
    const end = whole.steps.findIndex((step, index) => index >= skip && !page.take(step));
    if (end < 0) return { ...whole, steps: whole.steps.slice(skip) };
    return { ...whole, steps: whole.steps.slice(skip, end), cursor: page.more("steps", [end]) };
  },

  text: ({ goal, minutes, steps, note, outside }) =>
    [
      ...(steps.length > 0 ? [`A plan for ${count(minutes, "minute")}${goal ? `, towards ${goal}` : ""}:`] : []),
      ...steps.map(({ topic, kind, minutes, reason, misconceptions = [] }) =>
        [
          `- ${VERBS[kind]} ${topic} (${minutes} min). ${reason}`,
          ...misconceptions.map((text) => `Misconception: ${text}`),
        ].join("\n"),
      ),
      ...(note ? [note] : []),
      ...(outside ? [hint(outsideLine(outside))] : []),
    ]
      .map(indent)
      .join("\n"),
});

export const TUTORING = `When you tutor: begin with study, and follow its steps in order. Let the student answer before you \
explain, probe any misconception that it lists, and record each step with practice as soon as it is done. A misconception stays in \
every plan until you give it as resolved. Use progress for how the student \
stands, or how far away a goal is. Give student only when several people share the curriculum.`;
