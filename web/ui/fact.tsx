import { TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import type { Result } from "../lib/api.ts";
import { span, words, worldDate } from "../lib/format.ts";
import { href } from "../lib/route.ts";
import { EntityLink } from "./bits.tsx";
import { SourceText } from "./source-text.tsx";

type Stored = Result<"entity">["facts"][number];
export type Fact = Omit<Stored, "standing"> & { standing: Stored["standing"] | "pending" };
export type Claim = Pick<Fact, "about" | "text" | "relation" | "to">;

export const sentence = ({ about, text, relation = "", to }: Claim): string =>
  text === undefined ? `${about} ${words(relation)} ${to}` : `${about}: ${text}`;

/** A fact in words. On the page of the entity `own`, that name is not a link, and a statement goes without it. */
export function Statement({ fact, own, project }: { fact: Claim; own?: string; project?: string }): VNode {
  const name = (entity: string): VNode =>
    entity === own ? <span>{entity}</span> : <EntityLink name={entity} project={project} />;
  if (fact.relation === undefined) {
    return (
      <p class="statement">
        {fact.about !== own && <span class="subject">{name(fact.about)} </span>}
        {fact.text}
      </p>
    );
  }
  return (
    <p class="statement">
      {name(fact.about)} <span class="relation">{words(fact.relation)}</span> {name(fact.to ?? "")}
    </p>
  );
}

type Marked = Pick<
  Fact,
  | "validFrom"
  | "validUntil"
  | "unverifiedQuote"
  | "quoteGone"
  | "confidence"
  | "rule"
  | "upcoming"
  | "ended"
  | "relayed"
>;

export function Marks({ fact }: { fact: Marked }): VNode {
  const period = span(fact);
  return (
    <>
      {fact.rule && <span class="badge info">Rule</span>}
      {fact.ended ? <span class="badge">Ended</span> : fact.upcoming && <span class="badge info">Upcoming</span>}
      {fact.relayed && <span class="badge warn">First said by an assistant or tool</span>}
      {period && <span>{period}</span>}
      {fact.confidence !== undefined && <span>{Math.round(fact.confidence * 100)}% confident</span>}
      {(fact.unverifiedQuote || fact.quoteGone) && (
        <span class="badge warn">
          <TriangleAlert size={12} aria-hidden /> {fact.quoteGone ? "Quote no longer in source" : "Quote not in source"}
        </span>
      )}
    </>
  );
}

/** What a program stored beside a fact or a passage. */
export function Metadata({ of: { metadata = {} } }: { of: Pick<Fact, "metadata"> }): VNode {
  return (
    <div class="meta metadata">
      {Object.entries(metadata).map(([key, value]) => (
        <span key={key}>
          {key}: {typeof value === "string" ? value : JSON.stringify(value)}
        </span>
      ))}
    </div>
  );
}

export function SourceLink({ name, project }: { name: string; project?: string }): VNode {
  return <a href={href("source", { name, ...(project && { project }) })}>{name}</a>;
}

/** The source's page, opened at the words that a fact quotes. */
export const inSource = (fact: string, passage: { id: string; source: string }): string =>
  href("source", { name: passage.source, at: passage.id, fact });

const CONTEXT = 70;

/** The words that a fact rests on, marked within those around them. */
export function Quote({ passage, fact }: { passage: NonNullable<Fact["passage"]>; fact: string }): VNode {
  const { text, start, end, speaker, date, source } = passage;
  const before = text.slice(0, start).split("\n\n").at(-1) ?? "";
  const after = text.slice(end).split("\n\n")[0] ?? "";
  return (
    <figure class="quote">
      <blockquote>
        <SourceText text={before.length > CONTEXT ? `…${before.slice(-CONTEXT).replace(/^\S*\s/, "")}` : before} />
        <mark>
          <SourceText text={text.slice(start, end)} />
        </mark>
        <SourceText text={after.length > CONTEXT ? `${after.slice(0, CONTEXT).replace(/\s\S*$/, "")}…` : after} />
      </blockquote>
      <figcaption class="meta">
        {speaker && <span>{speaker}</span>}
        <a href={inSource(fact, passage)}>{source}</a>
        {date && <span>{worldDate(date)}</span>}
      </figcaption>
    </figure>
  );
}
