import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { act, report, toast } from "../lib/acts.ts";
import { call, post, type Result } from "../lib/api.ts";
import { useQuery } from "../lib/query.ts";
import { canWrite } from "../lib/session.ts";
import { EntityLink, TypeMark, When } from "../ui/bits.tsx";
import { Button } from "../ui/button.tsx";
import { Marks, Statement } from "../ui/fact.tsx";
import { Empty, Loaded, PageHead } from "../ui/states.tsx";

type Scan = Result<"tidy">;
type Finding = Scan["findings"][number];

const TITLES: Record<Finding["kind"], string> = {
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

type Answer = "fix" | "alternative";

function Row({ finding, onFix }: { finding: Finding; onFix(answer: Answer): void }): VNode {
  const { reason, entities, facts, fix, alternative } = finding;
  return (
    <li class="finding">
      <div>
        <p class="muted">{reason}</p>
        {entities.map(({ name, type }) => (
          <div key={name} class="row">
            <EntityLink name={name} /> <TypeMark type={type} />
          </div>
        ))}
        {facts.map((fact, index) => (
          <div key={fact.id} class="row">
            <Statement fact={fact} />
            <div class="meta">
              <Marks fact={{ ...fact, unverifiedQuote: false }} />
              <When at={fact.learnedAt} />
              {index === 0 && facts.length > 1 && <span class="badge warn">The fix changes this one</span>}
            </div>
          </div>
        ))}
      </div>
      {canWrite.value && fix && (
        <div class="answers">
          <Button onClick={() => onFix("fix")}>{fix.label}</Button>
          {alternative && <Button onClick={() => onFix("alternative")}>{alternative.label}</Button>}
        </div>
      )}
    </li>
  );
}

/** Carries the scan on past its live first page: by itself until something is found, and then when asked. */
function useFurther(first: Scan | undefined): { pages: Scan[]; looking: boolean; look(): void } {
  const [pages, setPages] = useState<Scan[]>([]);
  const [asked, setAsked] = useState<boolean>();
  const cursor = (pages.at(-1) ?? first)?.cursor;
  const looking = cursor !== undefined && (asked ?? first?.findings.length === 0);
  useEffect(() => {
    if (!looking) return;
    let wanted = true;
    call("tidy", { cursor }).then(
      (page) => {
        if (!wanted) return;
        setPages([...pages, page]);
        if (page.findings.length > 0) setAsked(false);
      },
      (error) => {
        report(error);
        setAsked(false);
      },
    );
    return () => {
      wanted = false;
    };
  }, [looking, cursor]);
  return { pages, looking, look: () => setAsked(true) };
}

export function UpkeepPage(): VNode {
  const first = useQuery("tidy", {});
  const { pages, looking, look } = useFurther(first.data);
  const [settled, setSettled] = useState<string[]>([]);
  const all = [...(first.data?.findings ?? []), ...pages.flatMap((page) => page.findings)];
  const findings = [...new Map(all.map((one) => [one.id, one])).values()].filter(({ id }) => !settled.includes(id));
  const { cursor, examined = 0 } = pages.at(-1) ?? first.data ?? {};

  async function apply(finding: Finding, answer: Answer): Promise<void> {
    const { id, [answer]: fix } = finding;
    const restore = (): void => setSettled((ids) => ids.filter((other) => other !== id));
    setSettled((ids) => [...ids, id]);
    try {
      const now = (await call("tidy", { id })).findings[0]?.[answer];
      if (!fix || now?.label !== fix.label)
        toast.value = { message: "Nothing was changed: that finding no longer holds" };
      else if (!(await act(`Done: ${fix.label}`, post<object>(now.operation, now.input), { afterUndo: restore })))
        restore();
    } catch (error) {
      report(error);
      restore();
    }
  }

  return (
    <>
      <PageHead
        title="Upkeep"
        lead="What looks untidy, and why. Nothing changes until you ask, and each fix can be undone."
      />
      <Loaded query={first}>
        {() => (
          <>
            {Object.entries(TITLES).map(([kind, title]) => {
              const own = findings.filter((finding) => finding.kind === kind);
              return (
                own.length > 0 && (
                  <section key={kind}>
                    <h2 class="eyebrow">{title}</h2>
                    <ul class="card list">
                      {own.map((finding) => (
                        <Row key={finding.id} finding={finding} onFix={(answer) => apply(finding, answer)} />
                      ))}
                    </ul>
                  </section>
                )
              );
            })}
            {findings.length === 0 && (
              <Empty title={cursor ? "Nothing to tidy so far" : "Nothing to tidy"}>
                No duplicates, contradictions, unverified quotes, orphans or stale facts were found.
              </Empty>
            )}
            {cursor && (
              <div class="more row">
                <span class="muted">{Math.floor(examined * 100)}% examined, newest first</span>
                <Button disabled={looking} onClick={look}>
                  {looking ? "Looking…" : "Look further"}
                </Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
