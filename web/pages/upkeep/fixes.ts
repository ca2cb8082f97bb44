import { call, post, type Result } from "../../lib/api.ts";

export type Finding = Result<"tidy">["findings"][number];
export type Answer = "fix" | "swapped" | "alternative";
export type Fix = NonNullable<Finding[Answer]>;

export const TITLES: Record<Finding["kind"], string> = {
  secret: "Keys and passwords",
  contradiction: "Contradictions",
  outdated: "Possibly outdated",
  duplicate: "Likely duplicates",
  repeat: "Repeated facts",
  unverified: "Unverified quotes",
  unquoted: "Quotes that left their source",
  stale: "Stale facts",
  orphan: "Orphans",
};

/** All that the page says of a fix before the click. */
const promised = (fix: Fix | undefined): string =>
  JSON.stringify([fix?.label, fix?.input, fix?.touches?.map(({ id }) => id)]);

/** Gives nothing, and changes nothing, if the fix would no longer do what was shown. */
export async function applyFix(finding: Finding, answer: Answer): Promise<{ change?: string } | undefined> {
  const now = (await call("tidy", { id: finding.id })).findings[0]?.[answer];
  return now && promised(now) === promised(finding[answer]) ? post(now.operation, now.input) : undefined;
}
