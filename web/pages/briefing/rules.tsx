import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import { call, type Input, type Result } from "../../lib/api.ts";
import { type Pages, usePages, useQuery } from "../../lib/query.ts";
import { href } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Field, FormDialog, type Values } from "../../ui/dialog.tsx";
import { EntityField } from "../../ui/entity-field.tsx";
import { Statement } from "../../ui/fact.tsx";
import { FactRow } from "../../ui/fact-row.tsx";
import { Empty, Loaded, More } from "../../ui/states.tsx";
import { BriefingHead } from "./head.tsx";

type Standing = NonNullable<Input<"rules">["only"]>;

const STANDINGS: Record<Standing, [title: string, meaning: string]> = {
  unreviewed: ["Unreviewed", "Agents get these marked as unconfirmed, if the briefing has room."],
  pinned: ["Pinned", "In every briefing. Only the owner can change them."],
  kept: ["Kept", "In every briefing. Only the owner can change them."],
  ended: ["Ended", "Agents no longer get these."],
};

function outcomeOf({ facts: [rule], change }: Result<"remember">): string {
  if (rule?.status === "added") return "Added the rule";
  if (rule?.status === "pending") return "Proposed the rule";
  if (rule?.status === "known") return change ? "That was known, and is now a rule" : "That is a rule already";
  return `Not added: ${rule?.reason ?? "the owner has rejected it"}`;
}

function AddRule({ onClose }: { onClose(): void }): VNode {
  async function add(value: Values): Promise<void> {
    const write = call("remember", { facts: [{ about: value("about"), text: value("text"), rule: true }] });
    await actOrThrow(outcomeOf, write);
  }
  return (
    <FormDialog title="Add a rule" action="Add" onSubmit={add} onClose={onClose}>
      <Field label="Rule" name="text" placeholder="Use pnpm, never npm" required />
      <EntityField label="About" name="about" />
      <p class="muted">Name what it is about, such as a project or a service. For yourself, write “User”.</p>
    </FormDialog>
  );
}

function Heading({ title, meaning }: { title: string; meaning: string }): VNode {
  return (
    <div class="section-head">
      <h2>{title}</h2>
      <span class="meta">{meaning}</span>
    </div>
  );
}

/** They are decided in the inbox, which shows what keeping each would end. */
function Proposed({ rules }: { rules: Result<"inbox">["items"] }): VNode {
  return (
    <section class="rule-list" aria-label="Proposed">
      <Heading title="Proposed" meaning="Given to no agent until they are kept." />
      <ul class="card list">
        {rules.map((rule) => (
          <li key={rule.id} class="finding">
            <Statement fact={rule} />
            <a class="button" href={href("inbox")}>
              Decide in the inbox
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}

const rulesIn = (pages: Pages<Result<"rules">>): Result<"rules">["rules"] =>
  pages.data?.flatMap((page) => page.rules) ?? [];

export function RulesPage(): VNode {
  const [adding, setAdding] = useState(false);
  const [editing, setEditing] = useState<string>();
  const options = { hold: editing !== undefined };
  const lists: Record<Standing, Pages<Result<"rules">>> = {
    unreviewed: usePages("rules", { only: "unreviewed" }, options),
    pinned: usePages("rules", { only: "pinned" }, options),
    kept: usePages("rules", { only: "kept" }, options),
    ended: usePages("rules", { only: "ended", limit: 10 }, options),
  };
  const inbox = useQuery("inbox", {}, options);
  const proposed = inbox.data?.items.filter(({ rule, standing }) => rule && standing === "pending") ?? [];
  const filled = (Object.keys(lists) as Standing[]).filter((one) => rulesIn(lists[one]).length > 0 || lists[one].more);
  const slowest = [...Object.values(lists), inbox].find(({ data }) => !data) ?? inbox;
  return (
    <>
      <BriefingHead lead="What every chat must heed, such as a convention or an allergy.">
        {canWrite.value && (
          <Button icon={Plus} tone="primary" onClick={() => setAdding(true)}>
            Add a rule
          </Button>
        )}
      </BriefingHead>
      <Loaded<unknown> query={slowest}>
        {() => (
          <>
            {proposed.length > 0 && <Proposed rules={proposed} />}
            {filled.map((standing) => (
              <section key={standing} class="rule-list" aria-label={STANDINGS[standing][0]}>
                <Heading title={STANDINGS[standing][0]} meaning={STANDINGS[standing][1]} />
                <ul class="card list">
                  {rulesIn(lists[standing]).map((rule) => (
                    <FactRow key={rule.id} fact={rule} editing={editing === rule.id} onEdit={setEditing} />
                  ))}
                </ul>
                <More pages={lists[standing]} />
              </section>
            ))}
            {filled.length + proposed.length === 0 && (
              <Empty title="No rules yet">Add one, or tell an agent what it should always or never do.</Empty>
            )}
          </>
        )}
      </Loaded>
      {adding && <AddRule onClose={() => setAdding(false)} />}
    </>
  );
}
