import { call, post, type Result } from "../../lib/api.ts";
import { saying } from "../../lib/shown.ts";
import { sentence } from "../../ui/fact.tsx";

export type Finding = Result<"tidy">["findings"][number];
export type WhichFix = "fix" | "swapped" | "alternative";
export type Fix = NonNullable<Finding[WhichFix]>;

export const TITLES: Record<Finding["kind"], string> = {
  secret: "Keys and passwords",
  contradiction: "Contradictions",
  outdated: "Possibly outdated",
  duplicate: "Likely duplicates",
  repeat: "Repeated facts",
  unverified: "Unverified quotes",
  unquoted: "Quotes that left their source",
  stale: "Stale facts",
  orphan: "Empty entities and broken links",
};

/** What the page says after a fix, with the fact that it changed. */
export function outcomeOf(finding: Finding, answer: WhichFix): string {
  const changed = answer !== "alternative" && finding.facts[Number(answer === "swapped")];
  return `Done: ${finding[answer]?.label}${changed ? ` (“${sentence(changed)}”)` : ""}`;
}

/** All that the page says of a fix before the click. */
function promised(finding: Finding, answer: WhichFix): string {
  const { label, input, touches = [] } = finding[answer] ?? {};
  const names = finding.entities.map(({ name }) => name);
  return JSON.stringify([label, input, names, [...finding.facts, ...touches].map(saying)]);
}

/** Gives nothing, and changes nothing, if the fix would no longer do what was shown. */
export async function applyFix(finding: Finding, answer: WhichFix): Promise<{ change?: string } | undefined> {
  const [now] = (await call("tidy", { id: finding.id })).findings;
  const fix = now && promised(now, answer) === promised(finding, answer) && now[answer];
  return fix ? post(fix.operation, fix.input) : undefined;
}
