import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import { asFailure } from "../../lib/api.ts";
import { worded } from "../../lib/failures.ts";
import { count } from "../../lib/format.ts";
import { isOwner } from "../../lib/session.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { sentence } from "../../ui/fact.tsx";
import { applyFix, type Finding, type Fix, type WhichFix } from "./fixes.ts";
import { Touches } from "./row.tsx";

export interface Offer {
  finding: Finding;
  answer: WhichFix;
  fix: Fix;
}

interface Props {
  title: string;
  offers: Offer[];
  /** Hides findings, or shows them again. */
  onSettle(ids: string[], settled: boolean): void;
  onClose(): void;
}

/** Several fixes as one act. One that changes a pin or a kept rule is left out unless it is ticked. */
export function FixAll({ title, offers, onSettle, onClose }: Props): VNode {
  const [chosen, setChosen] = useState(offers.filter(({ fix }) => !fix.touches));
  const toggle = (offer: Offer): void => setChosen(offers.filter((one) => chosen.includes(one) !== (one === offer)));

  /** Adds to `fixed` as it goes. A failure after the first fix is a notice, so that the rest can still be undone. */
  async function applyAll(fixed: string[]): Promise<{ changes: string[]; notices: string[] }> {
    const changes: string[] = [];
    let why = "that had changed.";
    try {
      // In turn, since one fix may settle or alter the next.
      for (const { finding, answer } of chosen) {
        const { change } = (await applyFix(finding, answer)) ?? {};
        if (!change) continue;
        fixed.push(finding.id);
        changes.push(change);
      }
    } catch (error) {
      if (fixed.length === 0) throw error;
      const { message, fix = "" } = worded(asFailure(error));
      why = `after a failure. ${message} ${fix}`;
    }
    const left = chosen.length - fixed.length;
    return { changes, notices: left > 0 ? [`Left out: ${count(left, "finding")} ${why}`] : [] };
  }

  async function submit(): Promise<void> {
    const fixed: string[] = [];
    await actOrThrow(() => `Fixed ${count(fixed.length, "finding")}`, applyAll(fixed), {
      afterUndo: () => onSettle(fixed, false),
    });
    onSettle(fixed, true);
  }

  return (
    <FormDialog
      title={title}
      action={`Fix ${count(chosen.length, "finding")}`}
      disabled={chosen.length === 0}
      onSubmit={submit}
      onClose={onClose}
    >
      <ul class="offers">
        {offers.map((offer) => {
          const { finding, answer, fix } = offer;
          const fact = finding.facts[Number(answer === "swapped")];
          return (
            <li key={finding.id}>
              <label>
                <input
                  type="checkbox"
                  checked={chosen.includes(offer)}
                  disabled={Boolean(fix.touches) && !isOwner.value}
                  onChange={() => toggle(offer)}
                />
                <span>
                  {fix.label} {fact && <span class="muted">{sentence(fact)}</span>}
                </span>
              </label>
              <Touches fix={fix} shown={finding.facts} />
            </li>
          );
        })}
      </ul>
    </FormDialog>
  );
}
