import { Check, CheckCheck, Pencil, Scale, Undo2, X } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { erasures } from "../../lib/browser-traces.ts";
import { count } from "../../lib/format.ts";
import { href } from "../../lib/route.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { Avatar, When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { EraseButton, erasableFact } from "../../ui/erase/offers.tsx";
import { Marks, Quote, SourceLink, Statement, sentence } from "../../ui/fact.tsx";
import { FactEditor } from "../../ui/fact-editor.tsx";
import { UndoById } from "../history/undo-dialog.tsx";
import { Effects, effectInWords, GroupEffects } from "./effects.tsx";
import { doubtful, type Effect, type Item, type Review } from "./review.ts";

function Evidence({ item }: { item: Item }): VNode {
  if (item.passage) return <Quote passage={item.passage} fact={item.id} />;
  return (
    <p class="quote none">
      {item.source ? (
        <>
          No checked quote. Said to be from <SourceLink name={item.source} />
        </>
      ) : (
        "No source given"
      )}
    </p>
  );
}

interface RowProps {
  item: Item;
  review: Review;
  current: boolean;
  selected: boolean;
  /** While it is being edited, what the edit was found to end. */
  editing: Effect[] | undefined;
}

function Row({ item, review, current, selected, editing }: RowProps): VNode {
  const row = useRef<HTMLLIElement>(null);
  const drawn = useRef(false);
  useLayoutEffect(() => {
    // Scrolling under a pressed button would lose the click.
    const pressed = row.current?.matches(":active");
    if (current && drawn.current && !pressed) row.current?.scrollIntoView({ block: "nearest" });
    drawn.current = true;
  }, [current]);

  return (
    <li
      ref={row}
      id={item.id}
      class={`item ${selected ? "selected" : ""}`}
      aria-current={current}
      onFocusIn={() => review.point(item.id)}
      onPointerUp={() => review.point(item.id)}
    >
      {isOwner.value && (
        <input
          type="checkbox"
          aria-label={`Select ${sentence(item)}`}
          checked={selected}
          onChange={() => review.toggle([item])}
        />
      )}
      <div class="claim">
        {(!editing || review.hasChanged(item)) && <Statement fact={item} />}
        {editing && (
          <FactEditor
            key={erasures.value}
            fact={item}
            action="Save and keep"
            onSave={(wording) => review.correct(item, wording)}
            onClose={() => review.edit(undefined)}
          />
        )}
        <div class="meta">
          {item.standing === "pending" && <span class="badge info">Proposed</span>}
          {review.hasChanged(item) && <span class="badge warn">Changed since you read it</span>}
          <Marks fact={item} />
        </div>
        {editing && editing.length > 0 && (
          <p class="clash" role="alert">
            Not saved yet. {editing.map(effectInWords).join(" ")} Save again to go ahead.
          </p>
        )}
        <Effects item={item} />
        {item.effects?.some(({ kind }) => kind === "corrected") && (
          <div>
            <UndoEntry change={item.change}>Undo the correction…</UndoEntry>
          </div>
        )}
      </div>
      <Evidence item={item} />
      {isOwner.value && (
        <div class="actions">
          <Button icon={Check} label="Keep" tone="quiet" onClick={() => review.decide("keep", [item])} />
          <Button icon={Pencil} label="Edit" tone="quiet" onClick={() => review.edit(item)} />
          <Button
            icon={Scale}
            label={item.rule ? "Not a rule" : "Make it a rule"}
            tone="quiet"
            onClick={() => review.switchRule([item])}
          />
          <Button icon={X} label="Reject" tone="quiet" onClick={() => review.decide("reject", [item])} />
          <EraseButton record={erasableFact(item, item.standing === "pending" ? "this proposal" : "this fact")} />
        </div>
      )}
    </li>
  );
}

function UndoEntry({ change, children }: { change: string; children: string }): VNode {
  const [undoing, setUndoing] = useState(false);
  return (
    <>
      <Button icon={Undo2} tone="quiet" onClick={() => setUndoing(true)}>
        {children}
      </Button>
      {undoing && <UndoById id={change} onClose={() => setUndoing(false)} />}
    </>
  );
}

interface GroupProps {
  items: Item[];
  review: Review;
  /** Later pages may hold more of the group. */
  partial: boolean;
}

/** What can be done to an extraction as a whole. */
function EntryActions({ change, items, review, partial }: GroupProps & { change: string }): VNode {
  return (
    <div class="row">
      {isOwner.value && (
        <>
          <Button icon={CheckCheck} onClick={() => review.decideEntry("keep", items, partial)}>
            Keep {items.some(doubtful) ? "the others" : "all"}
          </Button>
          <Button icon={X} onClick={() => review.decideEntry("reject", items, partial)}>
            Reject all
          </Button>
        </>
      )}
      {canWrite.value && <UndoEntry change={change}>Undo…</UndoEntry>}
    </div>
  );
}

export function Group({ items, review, partial }: GroupProps): VNode | null {
  const [first] = items;
  if (!first) return null;
  const { writer, connection, learnedAt, rule, change } = first;
  const extracted = first.extracted && !rule;
  const source = extracted ? (first.source ?? first.passage?.source) : undefined;
  const { current, selected } = review;
  const plain = items.filter((item) => !doubtful(item)).length;
  const chosen = items.filter(({ id }) => selected.has(id)).length;
  return (
    <section
      class="card group"
      aria-label={
        source ? `Drawn from ${source} by ${writer}` : `${rule ? "Rules from " : ""}${writer}, connection ${connection}`
      }
    >
      <header>
        {isOwner.value && (
          <input
            type="checkbox"
            aria-label={`Select all from ${source ?? writer}`}
            checked={chosen === items.length}
            indeterminate={chosen > 0 && chosen < items.length}
            onChange={() => review.toggle(items)}
          />
        )}
        <Avatar name={writer} />
        <div class="who">
          <h2>
            {source ? (
              <>
                Drawn from <SourceLink name={source} />
              </>
            ) : (
              `${rule ? "Rules from " : ""}${writer}`
            )}
          </h2>
          <div class="meta">
            {source && <span>{writer}</span>}
            <span>
              {count(items.length, rule ? "rule" : "fact")}
              {extracted && partial && " shown"}
            </span>
            <When at={learnedAt} />
            <a href={href("history", { connection })}>connection {connection}</a>
          </div>
        </div>
        {extracted && <EntryActions change={change} items={items} review={review} partial={partial} />}
        {!extracted && isOwner.value && plain > 0 && (
          <Button icon={CheckCheck} onClick={() => review.keepGroup(items)}>
            Keep {plain < items.length ? `the other ${plain > 1 ? plain : "one"}` : plain > 1 ? `all ${plain}` : "it"}
          </Button>
        )}
      </header>
      <GroupEffects items={items.filter((item) => !doubtful(item))} />
      <ul>
        {items.map((item) => (
          <Row
            key={item.id}
            item={item}
            review={review}
            current={item === current}
            selected={selected.has(item.id)}
            editing={review.editing === item.id ? review.editEffects : undefined}
          />
        ))}
      </ul>
    </section>
  );
}
