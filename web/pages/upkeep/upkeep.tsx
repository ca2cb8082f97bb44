import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { act, report } from "../../lib/acts.ts";
import { call, type Result } from "../../lib/api.ts";
import { useQuery } from "../../lib/query.ts";
import { go, route } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { Button, Segments } from "../../ui/button.tsx";
import { Empty, Loaded, PageHead } from "../../ui/states.tsx";
import { Dismissed } from "./dismissed.tsx";
import { FixAll, type Offer } from "./fix-all.tsx";
import { applyFix, type Finding, outcomeOf, TITLES, type WhichFix } from "./fixes.ts";
import { Row } from "./row.tsx";

type Scan = Result<"tidy">;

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

/** A set of findings' ids, and the way to put some in or take them out. */
function useIds(): [string[], (ids: string[], included: boolean) => void] {
  const [all, setAll] = useState<string[]>([]);
  return [
    all,
    (ids, included) => setAll((old) => [...old.filter((id) => !ids.includes(id)), ...(included ? ids : [])]),
  ];
}

function Found(): VNode {
  const first = useQuery("tidy", {});
  const { pages, looking, look } = useFurther(first.data);
  const [settled, settle] = useIds();
  const [turned, turn] = useIds();
  const [many, setMany] = useState<{ title: string; offers: Offer[] }>();
  const all = [...(first.data?.findings ?? []), ...pages.flatMap((page) => page.findings)];
  const findings = [...new Map(all.map((one) => [one.id, one])).values()].filter(({ id }) => !settled.includes(id));
  const { cursor, examined = 0 } = pages.at(-1) ?? first.data ?? {};
  const answerTo = ({ id, swapped }: Finding): WhichFix => (swapped && turned.includes(id) ? "swapped" : "fix");

  async function decide({ id }: Finding, message: string, write: Promise<{ change?: string }>): Promise<void> {
    const restore = (): void => settle([id], false);
    settle([id], true);
    const describe = ({ change }: { change?: string }): string =>
      change ? message : "Nothing was changed: that finding is no longer as it was shown";
    const result = await act(describe, write, { afterUndo: restore });
    // The first page is read again, and shows it as it now is. A later one would show it as it was.
    if (!result || (!result.change && first.data?.findings.some((one) => one.id === id))) restore();
  }

  function section(kind: string, title: string): VNode | false {
    const own = findings.filter((finding) => finding.kind === kind);
    const offers = own.flatMap((finding) => {
      const answer = answerTo(finding);
      const fix = finding[answer];
      return fix ? { finding, answer, fix } : [];
    });
    return (
      own.length > 0 && (
        <section key={kind} class="findings" aria-label={title}>
          <header>
            <h2 class="eyebrow">{title}</h2>
            {canWrite.value && offers.length > 1 && (
              <Button tone="quiet" onClick={() => setMany({ title, offers })}>
                Fix several…
              </Button>
            )}
          </header>
          <ul class="card list">
            {own.map((finding) => (
              <Row
                key={finding.id}
                finding={finding}
                answer={answerTo(finding)}
                onSwap={() => turn([finding.id], !turned.includes(finding.id))}
                onFix={(answer) => {
                  const write = applyFix(finding, answer).then((result) => result ?? {});
                  decide(finding, outcomeOf(finding, answer), write);
                }}
                onDismiss={() => decide(finding, "Dismissed as a false alarm", call("dismiss", { ids: [finding.id] }))}
              />
            ))}
          </ul>
        </section>
      )
    );
  }

  return (
    <Loaded query={first}>
      {() => (
        <>
          {Object.entries(TITLES).map(([kind, title]) => section(kind, title))}
          {findings.length === 0 && (
            <Empty title={cursor ? "Nothing to tidy so far" : "Nothing to tidy"}>
              No duplicates, contradictions, unverified quotes, broken links or stale facts were found.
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
          {many && <FixAll {...many} onSettle={settle} onClose={() => setMany(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

export function UpkeepPage(): VNode {
  const dismissed = route.value.params.show === "dismissed";
  return (
    <>
      <PageHead
        title="Upkeep"
        lead="What looks untidy, and why. Nothing changes until you ask, and each fix can be undone."
      >
        <Segments
          label="Show"
          value={dismissed}
          options={[
            [false, "Findings"],
            [true, "Dismissed"],
          ]}
          onChange={(on) => go("upkeep", on ? { show: "dismissed" } : {})}
        />
      </PageHead>
      {dismissed ? <Dismissed /> : <Found />}
    </>
  );
}
