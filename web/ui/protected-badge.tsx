import { TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import { counts } from "../lib/format.ts";
import type { Fact } from "./fact.tsx";

/** Warns that `act` changes pinned facts or kept rules, if any of `facts` is one. */
export function ProtectedBadge({
  act,
  facts,
}: {
  act: string;
  facts: Pick<Fact, "standing" | "rule">[];
}): VNode | null {
  const what = counts({
    "pinned fact": facts.filter(({ standing }) => standing === "pinned").length,
    "kept rule": facts.filter(({ standing, rule }) => standing === "kept" && rule).length,
  });
  if (!what) return null;
  return (
    <span class="badge warn">
      <TriangleAlert size={12} aria-hidden /> {act} changes {what}
    </span>
  );
}
