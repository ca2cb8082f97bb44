import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { count, quoted } from "../../base/text.ts";
import type { Writer } from "../../graph/writer.ts";
import { answersTo, coexist } from "../../knowledge/pairs/settle.ts";
import { changeField, changeLine, defineOp, filled } from "../../ops/define.ts";
import { dismissalOf, dismissalsAbout } from "./dismissals.ts";
import { recheck, rowsNamedBy } from "./examine.ts";
import { type Finding, KINDS, unknownFinding } from "./finding.ts";

const input = z.object({ ids: z.array(filled()).min(1).max(500).describe("Findings' ids, as tidy gives them") });

export const dismiss = defineOp({
  name: "dismiss",
  summary: "Mark findings of tidy as false alarms, so that they are not made again.",
  guidance: "Two facts in one finding then count as both true. A fact that is reworded later is looked at anew.",
  access: "owner",
  cli: { args: ["ids"], examples: ["duplicate-e114qv-e14qv"] },
  input,
  output: z.object({ change: changeField, dismissed: z.int() }),

  run: ({ ids }, { graph }) =>
    graph.write(async (tx) => {
      const findings: Finding[] = [];
      for (const id of distinct(ids)) {
        const finding = await recheck(tx, id);
        if (!finding) throw unknownFinding(id);
        findings.push(finding);
      }
      const lapsed = await dismissalsAbout(tx, findings);
      for (const finding of findings) {
        tx.remove("dismissals", lapsed(finding));
        tx.add("dismissals", dismissalOf(finding));
        // Otherwise the inbox would go on asking, and recall would go on doubting the older one.
        const [older, newer] = finding.facts ?? [];
        if (older && newer) await coexist(tx, answersTo(tx, { older, newer }).bothTrue, "ids");
      }
      return { dismissed: findings.length };
    }),

  text: ({ change, dismissed }) => `Dismissed ${count(dismissed, "finding")}. ${changeLine(change)}`,
});

export const undismiss = defineOp({
  name: "undismiss",
  summary: "Take back dismissals, so that tidy reports those findings again.",
  access: "owner",
  cli: { args: ["ids"], examples: ["duplicate-e114qv-e14qv"] },
  input,
  output: z.object({ change: changeField, undismissed: z.int() }),

  run: ({ ids }, { graph }) =>
    graph.write(async (tx) => {
      for (const id of distinct(ids)) await takeBack(tx, id);
      return { undismissed: distinct(ids).length };
    }),

  text: ({ change, undismissed }) => `Took back ${count(undismissed, "dismissal")}. ${changeLine(change)}`,
});

async function takeBack(tx: Writer, id: string): Promise<void> {
  const kind = KINDS.find((one) => id.startsWith(`${one}-`));
  const rows = await rowsNamedBy(tx, id);
  const dismissals = kind ? (await dismissalsAbout(tx, [rows]))({ kind, ...rows }) : [];
  if (!kind || dismissals.length === 0) {
    throw new CairnError("unknown_finding", {
      kind: "not_found",
      message: `Nothing was changed: ${quoted(id)} is not a dismissed finding in this project.`,
      fix: "For those that are, run `cairn tidy --dismissed` with the same --project.",
    });
  }
  tx.remove("dismissals", dismissals);
  // Two facts that clash were settled by the dismissal, but a repeat may have been settled before.
  const pair = idsOf(rows.facts);
  const settled = (await tx.find("coexistences", "fact_id", pair)).filter(
    (row) =>
      pair.includes(row.other_id) && (kind !== "repeat" || dismissals.some(({ origin }) => origin === row.origin)),
  );
  tx.remove("coexistences", settled);
  await tx.flush();
}
