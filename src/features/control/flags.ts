import type { Audit, Derived } from "../../graph/derived.ts";
import { updateControl } from "../../graph/projects.ts";
import { PINNED } from "../../graph/schema.ts";

async function auditFlags(audit: Audit): Promise<void> {
  const { view } = audit;
  const reviewed = view.open("facts").where((eb) => eb("standing", ">", eb.lit(0)));
  const rows = {
    has_pins: reviewed.where("standing", "=", PINNED).limit(1),
    has_rejections: view.open("rejections").limit(1),
  };
  for (const flag of ["has_pins", "has_rejections"] as const) {
    const unset = !view.project[flag] && (await rows[flag].execute()).length > 0;
    await audit.found("projects", Number(unset), () => updateControl(view, { [flag]: 1 }));
  }
}

/** The guard looks for pins and rejections only in a project that is marked as having them. */
export const guardFlags: Derived = { name: "guard flags", version: 1, steps: () => [auditFlags] };
