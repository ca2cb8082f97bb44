// The student and the goal are in the address, and are remembered for each project for when it has neither.
import { useLayoutEffect } from "preact/hooks";
import { pulse, pulseFailure } from "../../lib/live.ts";
import { route, setParams } from "../../lib/route.ts";
import { storedJson } from "../../lib/storage.ts";

interface Chosen {
  student?: string;
  goal?: string;
}

const saved = storedJson<(Chosen & { project: string })[]>("learning", []);

function remember({ student, goal }: Chosen): void {
  // The address lacks the name of the default project.
  const project = pulse.value?.project;
  if (!project) return;
  const others = saved.value.filter((one) => one.project !== project);
  saved.value = student || goal ? [...others, { project, student, goal }] : others;
}

/** Sets or clears the student or the goal. */
export function choose(change: Chosen): void {
  remember({ ...route.value.params, ...change });
  setParams({ ...change });
}

/** Brings back what was chosen last. False until the address has it. */
export function useChosen(): boolean {
  const project = pulse.value?.project;
  const { student, goal } = route.value.params;
  const last = student || goal ? undefined : saved.value.find((one) => one.project === project);
  useLayoutEffect(() => {
    if (last) setParams({ student: last.student, goal: last.goal });
    else remember({ student, goal });
  }, [project, student, goal, last]);
  return (!!project && !last) || !!pulseFailure.value;
}
