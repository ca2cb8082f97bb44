import { Ban, CalendarRange, CalendarX, Check, Eraser, Pencil, Pin, PinOff, Scale, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../lib/acts.ts";
import { call } from "../lib/api.ts";
import { eraseRecord } from "../lib/erasing.ts";
import { canWrite, isOwner } from "../lib/session.ts";
import { asShown } from "../lib/shown.ts";
import { When } from "./bits.tsx";
import { Button } from "./button.tsx";
import { erasableFact } from "./erase/offers.tsx";
import { type Fact, Marks, Metadata, Quote, SourceLink, Statement } from "./fact.tsx";
import { DatesDialog } from "./fact-dates.tsx";
import { FactEditor } from "./fact-editor.tsx";
import { Outdated } from "./fact-outdated.tsx";
import { Menu } from "./menu.tsx";

interface Props {
  fact: Fact;
  own?: string;
  editing: boolean;
  onEdit(id: string | undefined): void;
}

/** A stored fact, with everything that can be done to it. */
export function FactRow({ fact, own, editing, onEdit }: Props): VNode {
  const [dating, setDating] = useState(false);
  const { id, standing } = fact;
  const ids = [id];
  const shown = { ids, ifVersions: [fact.version] };
  const owner = isOwner.value;
  const pinned = standing === "pinned";
  if (editing) {
    return (
      <li class="fact">
        <FactEditor
          fact={fact}
          action="Save"
          asksType
          onSave={(wording) =>
            act(
              "Corrected",
              call("revise", {
                edits: [{ action: "correct", id, ...wording }],
              }),
            )
          }
          onClose={() => onEdit(undefined)}
        />
      </li>
    );
  }
  return (
    <li id={fact.id} class={`fact ${fact.ended ? "ended" : ""}`}>
      <div class="fact-body">
        <Statement fact={fact} own={own} />
        <div class="meta">
          {pinned && <span class="badge good">Pinned</span>}
          {standing === "unreviewed" && <span class="badge warn">Unreviewed</span>}
          <Outdated fact={fact} />
          <Marks fact={fact} />
          <span>
            {fact.writer}, <When at={fact.learnedAt} />
          </span>
          {fact.source && !fact.passage && <SourceLink name={fact.source} />}
        </div>
        <Metadata of={fact} />
        {fact.passage && <Quote passage={fact.passage} fact={id} />}
      </div>
      {canWrite.value && (
        <div class="actions">
          {owner && standing === "unreviewed" && (
            <Button icon={Check} label="Keep" tone="quiet" onClick={() => act("Kept", call("keep", shown))} />
          )}
          <Button icon={Pencil} label="Edit" tone="quiet" onClick={() => onEdit(id)} />
          {owner && (
            <Button
              icon={pinned ? PinOff : Pin}
              label={pinned ? "Unpin" : "Pin"}
              tone="quiet"
              onClick={() => (pinned ? act("Unpinned", call("unpin", { ids })) : act("Pinned", call("pin", shown)))}
            />
          )}
          <Menu
            label="More for this fact"
            items={[
              !fact.ended && {
                text: "No longer true",
                icon: CalendarX,
                run: () =>
                  act(
                    fact.upcoming ? "Called off" : "Ended today",
                    asShown([fact], () => call("revise", { edits: [{ action: "end", id }] })),
                  ),
              },
              { text: "Start and end dates…", icon: CalendarRange, run: () => setDating(true) },
              owner && {
                text: fact.rule ? "Not a rule" : "Make it a rule",
                icon: Scale,
                run: () =>
                  act(
                    fact.rule ? "Kept as an ordinary fact" : "Kept as a rule",
                    call(fact.rule ? "unrule" : "rule", shown),
                  ),
              },
              owner && { text: "Reject", icon: Ban, run: () => act("Rejected", call("reject", shown)) },
              {
                text: "Forget",
                icon: Trash2,
                run: () =>
                  act(
                    "Forgotten",
                    asShown([fact], () => call("forget", { ids })),
                  ),
              },
              owner && { text: "Erase…", icon: Eraser, danger: true, run: () => eraseRecord(erasableFact(fact)) },
            ]}
          />
        </div>
      )}
      {dating && <DatesDialog fact={fact} onClose={() => setDating(false)} />}
    </li>
  );
}
