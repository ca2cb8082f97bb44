import { Check, Pin, X } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../../lib/api.ts";
import { amount, count } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { pulse } from "../../lib/live.ts";
import { usePages } from "../../lib/query.ts";
import { go, href } from "../../lib/route.ts";
import { isOwner } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Welcome } from "../../ui/connect.tsx";
import { Field, FormDialog } from "../../ui/dialog.tsx";
import { inSource, sentence } from "../../ui/fact.tsx";
import { PairList } from "../../ui/pair-list.tsx";
import { Behind, Empty, Loaded, More, PageHead } from "../../ui/states.tsx";
import { Underway } from "../sources/extraction.tsx";
import { endedByKeeping } from "./effects.tsx";
import { Folders } from "./folders.tsx";
import { Group } from "./group.tsx";
import { grouped, type Item, type Review, useReview } from "./review.ts";
import { useSteady } from "./steady.ts";

const HINTS = {
  "↑ ↓": "Move",
  K: "Keep",
  A: "Keep group",
  E: "Edit",
  R: "Reject",
  P: "Pin",
  M: "Rule or not",
  X: "Select",
};

function summary({ totals: { unreviewed, proposals }, pairs, folders }: Result<"inbox">): string {
  const parts = [
    unreviewed.count > 0 && `${amount(unreviewed, "new fact")}`,
    proposals.count > 0 && `${amount(proposals, "proposal")}`,
  ];
  const waiting = parts.filter(Boolean).join(" and ");
  if (!waiting && pairs) return "Some facts may be outdated.";
  if (!waiting && folders) return "A repository’s folder is new, or has changed.";
  return waiting ? `${waiting} to check.` : "Nothing waits for review.";
}

function Bar({ review, askReason }: { review: Review; askReason(): void }): VNode {
  if (review.selected.size === 0) {
    return (
      <div class="bar hints">
        {Object.entries(HINTS).map(([keys, does]) => (
          <span key={keys}>
            {keys.split(" ").map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
            {does}
          </span>
        ))}
      </div>
    );
  }
  const ends = endedByKeeping(review.targets).length;
  return (
    <section class="bar" aria-label="Selection">
      <strong>{review.selected.size} selected</strong>
      {ends > 0 && <span class="clash">Keeping ends {count(ends, "fact")}</span>}
      <Button icon={Check} hint="K" tone="primary" onClick={() => review.decide("keep", review.targets)}>
        Keep
      </Button>
      <Button icon={X} hint="⇧R" onClick={askReason}>
        Reject…
      </Button>
      <Button icon={Pin} hint="P" onClick={() => review.decide("pin", review.targets)}>
        Pin
      </Button>
      <Button hint="Esc" tone="quiet" onClick={() => review.clear()}>
        Clear
      </Button>
    </section>
  );
}

function Elsewhere({ projects }: { projects: string[] }): VNode {
  return (
    <>
      Facts wait in{" "}
      {projects.map((project, index) => (
        <span key={project}>
          {index > 0 && ", "}
          <a href={href("inbox", { project })}>{project}</a>
        </span>
      ))}
      .
    </>
  );
}

export function InboxPage(): VNode {
  const review = useReview();
  const [rejecting, setRejecting] = useState<Item[]>([]);
  const hold = review.selected.size > 0 || review.editing !== undefined || rejecting.length > 0;
  const pages = usePages("inbox", {}, { hold, needsMore: (found) => review.isBeyond(found) });
  useSteady(pages.data);
  review.load(pages.data);
  const { items } = review;
  const pairs = pages.data?.[0].pairs ?? [];
  const askReason = (): void => setRejecting(review.targets);
  const onCurrent = (run: (item: Item) => unknown) => () => review.current && run(review.current);

  useKeys({
    s: () => review.move(1),
    ArrowDown: () => review.move(1),
    ArrowUp: () => review.move(-1),
    o: onCurrent(({ about }) => go("entity", { name: about })),
    v: onCurrent(({ id, passage }) => passage && location.assign(inSource(id, passage))),
    ...(isOwner.value && {
      k: () => review.decide("keep", review.targets),
      a: () => review.keepGroup(review.group),
      r: () => review.decide("reject", review.targets),
      R: askReason,
      p: () => review.decide("pin", review.targets),
      m: () => review.switchRule(review.targets),
      e: onCurrent((item) => review.edit(item)),
      x: onCurrent((item) => review.toggle([item])),
      X: () => review.toggle(review.items),
      Escape: () => review.clear(),
    }),
  });

  return (
    <>
      <PageHead title="Inbox" lead={pages.data ? summary(pages.data[0]) : "\u00a0"}>
        <Underway />
      </PageHead>
      <Behind query={pages} />
      <Folders folders={pages.data?.[0].folders ?? []} />
      {pairs.length > 0 && (
        <PairList pairs={pairs}>
          <a href={href("pairs")}>See all</a>
        </PairList>
      )}
      <Loaded query={pages}>
        {() => {
          if (items.length > 0) {
            return [...grouped(items)].map(([key, group]) => (
              <Group key={key} items={group} review={review} partial={!!pages.more} />
            ));
          }
          if (!pulse.value || pages.more || pairs.length > 0) return null;
          const elsewhere = pages.data?.[0].elsewhere;
          const waiting = elsewhere && <Elsewhere projects={elsewhere} />;
          if (pulse.value.empty) return <Welcome>{waiting}</Welcome>;
          if (waiting) return <Empty title="All caught up in this project">{waiting}</Empty>;
          return (
            <Empty title="All caught up">
              New facts appear here as agents write them. Meanwhile, <a href={href("upkeep")}>Upkeep</a> looks for
              duplicates and contradictions.
            </Empty>
          );
        }}
      </Loaded>
      <More pages={pages} />
      <p class="unseen" aria-live="polite">
        {review.current && `Current: ${sentence(review.current)}`}
      </p>
      {items.length > 0 && isOwner.value && <Bar review={review} askReason={askReason} />}
      {rejecting.length > 0 && (
        <FormDialog
          title={`Reject ${count(rejecting.length, "fact")}`}
          action="Reject"
          onSubmit={async (value) => void review.decide("reject", rejecting, value("reason"))}
          onClose={() => setRejecting([])}
        >
          <p class="muted">An agent that writes the same again is refused, and told your reason.</p>
          <Field label="Reason (optional)" name="reason" />
        </FormDialog>
      )}
    </>
  );
}
