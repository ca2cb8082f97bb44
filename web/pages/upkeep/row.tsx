import { ArrowUpDown } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { eraseRecord } from "../../lib/erasing.ts";
import { count } from "../../lib/format.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { EntityLink, TypeMark, When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { erasableFact } from "../../ui/erase/offers.tsx";
import { Marks, SourceLink, Statement } from "../../ui/fact.tsx";
import { DatesDialog } from "../../ui/fact-dates.tsx";
import { ProtectedBadge } from "../../ui/protected-badge.tsx";
import type { Finding, Fix, WhichFix } from "./fixes.ts";

/** The pinned facts and kept rules that a fix changes. Those in `shown` are only counted. */
export function Touches({ fix, shown = [] }: { fix: Fix; shown?: Finding["facts"] }): VNode | null {
  const { touches = [] } = fix;
  if (touches.length === 0) return null;
  return (
    <div class="touches">
      <ProtectedBadge act="This fix" facts={touches} />
      {touches.map((fact) => !shown.some(({ id }) => id === fact.id) && <Statement key={fact.id} fact={fact} />)}
    </div>
  );
}

/** What a finding is about. `changed` is the place of the one of two that the fix changes. */
export function Subjects({ finding, changed }: { finding: Finding; changed?: number }): VNode {
  const { entities, facts, source } = finding;
  return (
    <>
      {entities.map(({ name, type, facts: size, pinned }, index) => (
        <div key={name} class="row">
          <EntityLink name={name} /> <TypeMark type={type} />
          {entities.length > 1 && (
            <div class="meta">
              <span>{size < 100 ? count(size, "fact") : "100+ facts"}</span>
              {pinned > 0 && <span class="badge good">{pinned} pinned</span>}
              {changed === 1 - index && <span class="badge info">This name stays</span>}
            </div>
          )}
        </div>
      ))}
      {facts.map((fact, index) => (
        <div key={fact.id} class="row">
          <Statement fact={fact} />
          <div class="meta">
            {fact.standing !== "unreviewed" && (
              <span class="badge good">{fact.standing === "pinned" ? "Pinned" : "Kept"}</span>
            )}
            <Marks fact={{ ...fact, unverifiedQuote: false }} />
            <When at={fact.learnedAt} />
            {index === changed && facts.length > 1 && <span class="badge warn">The fix changes this one</span>}
          </div>
        </div>
      ))}
      {source && (
        <p>
          A passage of <SourceLink name={source} />
        </p>
      )}
    </>
  );
}

interface Props {
  finding: Finding;
  /** Which way round the fix is shown. */
  answer: WhichFix;
  onSwap(): void;
  onFix(answer: WhichFix): void;
  onDismiss(): void;
}

export function Row({ finding, answer, onSwap, onFix, onDismiss }: Props): VNode {
  const { id, kind, reason, entities, facts, source, swapped, alternative } = finding;
  const fix = finding[answer];
  const isBarred = Boolean(fix?.touches) && !isOwner.value;
  const [dating, setDating] = useState(false);
  function erase(): void {
    const [fact, entity] = [facts[0], entities[0]];
    const target = { ids: id.split("-").slice(1) };
    const other = entity
      ? { what: "this entity", shown: entity.name }
      : { what: "this passage", shown: `In ${source}` };
    eraseRecord(fact ? erasableFact(fact) : { ...other, target });
  }
  return (
    <li class="finding">
      <div>
        <p class="muted">
          {kind === "secret"
            ? "This holds a key or password. Reads mask it, but the database and exports have it until it is erased."
            : reason}
        </p>
        <Subjects finding={finding} changed={Number(answer === "swapped")} />
        {fix && <Touches fix={fix} shown={facts} />}
      </div>
      {canWrite.value && (
        <div class="answers">
          {fix && (
            <Button disabled={isBarred} onClick={() => onFix(answer)}>
              {fix.label}
            </Button>
          )}
          {kind === "stale" && (
            <Button disabled={isBarred} onClick={() => setDating(true)}>
              End on…
            </Button>
          )}
          {alternative && <Button onClick={() => onFix("alternative")}>{alternative.label}</Button>}
          {kind === "secret" && isOwner.value && <Button onClick={erase}>Erase…</Button>}
          <div class="row">
            {swapped && (
              <Button icon={ArrowUpDown} tone="quiet" onClick={onSwap}>
                Swap
              </Button>
            )}
            {isOwner.value && (
              <Button tone="quiet" onClick={onDismiss}>
                Dismiss
              </Button>
            )}
          </div>
        </div>
      )}
      {dating && facts[0] && <DatesDialog fact={facts[0]} onClose={() => setDating(false)} />}
    </li>
  );
}
