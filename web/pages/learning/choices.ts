// The student and the goal are in the address, and are remembered for each project for when it has neither.
import { useLayoutEffect } from "preact/hooks";
import { useQuery } from "../../lib/query.ts";
import { route, setParams } from "../../lib/route.ts";
import { stored } from "../../lib/storage.ts";

interface Chosen {
  student?: string;
  goal?: string;
}

const saved = stored("learning");
/** The project's own name, which the address lacks for the default one. */
let project = "";

function remember({ student, goal }: Chosen): void {
  const all = new URLSearchParams(saved.peek());
  if (student || goal) all.set(project, String(new URLSearchParams({ student: student ?? "", goal: goal ?? "" })));
  else all.delete(project);
  saved.value = String(all) || undefined;
}

/** Sets or clears the student or the goal. */
export function choose(change: Chosen): void {
  remember({ ...route.value.params, ...change });
  setParams({ ...change });
}

/** Brings back what was chosen last. False until the address has it. */
export function useChosen(): boolean {
  const { data, failure } = useQuery("pulse", {});
  const { student, goal } = route.value.params;
  const last = data && !student && !goal ? new URLSearchParams(saved.peek()).get(data.project) : null;
  useLayoutEffect(() => {
    if (!data) return;
    project = data.project;
    if (last) setParams(Object.fromEntries(new URLSearchParams(last)));
    else remember({ student, goal });
  }, [data?.project, student, goal, last]);
  return (!!data && !last) || !!failure;
}
