import { CircleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Failure } from "../lib/api.ts";
import { type Remedy, worded } from "../lib/failures.ts";
import type { Pages, Query } from "../lib/query.ts";
import { Button } from "./button.tsx";

export function Stones(): VNode {
  return (
    <svg class="stones" viewBox="0 0 32 32" aria-hidden="true">
      <rect x="3" y="21.5" width="26" height="8" rx="4" />
      <rect x="7" y="12.5" width="19" height="7.5" rx="3.75" transform="rotate(-5 16 16)" />
      <rect x="11" y="3.5" width="11" height="7" rx="3.5" transform="rotate(8 16 7)" />
    </svg>
  );
}

interface HeadProps {
  title: string;
  lead?: ComponentChildren;
  above?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHead({ title, lead, above, children }: HeadProps): VNode {
  useEffect(() => {
    document.title = `${title} · Cairn`;
  }, [title]);
  return (
    <header class="page-head">
      <div>
        {above}
        <h1>{title}</h1>
        {lead && <div class="lead">{lead}</div>}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Stones />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

interface ProblemProps {
  failure: Failure;
  /** For a fix that only this page can make. It takes the place of the code's own. */
  remedy?: Remedy;
  retry?: () => void;
}

export function Problem({ failure, remedy: own, retry }: ProblemProps): VNode {
  const { message, fix, remedy } = worded(failure);
  const offered = own ?? remedy ?? (retry && { label: "Try again", run: retry });
  return (
    <div class="problem" role="alert">
      <CircleAlert size={17} aria-hidden />
      <p>
        <strong>{message}</strong> {fix}
      </p>
      {offered && <Button onClick={offered.run}>{offered.label}</Button>}
    </div>
  );
}

/** A query's data once it is there, and until then a placeholder or the reason. */
export function Loaded<T>({ query, children }: { query: Query<T>; children(data: T): ComponentChildren }): VNode {
  if (query.failure) return <Problem failure={query.failure} retry={query.refresh} />;
  if (query.data !== undefined) return <>{children(query.data)}</>;
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function More({ pages }: { pages: { more?: () => void; loading: boolean } }): VNode | null {
  if (!pages.more) return null;
  return (
    <div class="more">
      <Button onClick={pages.more} disabled={pages.loading}>
        Show more
      </Button>
    </div>
  );
}

interface ListedProps<Page, Item> {
  pages: Pages<Page>;
  items(page: Page): Item[];
  empty: ComponentChildren;
  children(items: Item[]): ComponentChildren;
}

/** The items of every open page, and the way to the next. */
export function Listed<Page, Item>({ pages, items, empty, children }: ListedProps<Page, Item>): VNode {
  return (
    <>
      <Loaded query={pages}>
        {(loaded) => {
          const all = loaded.flatMap(items);
          return all.length > 0 ? children(all) : empty;
        }}
      </Loaded>
      <More pages={pages} />
    </>
  );
}

export function Notices({ notices = [] }: { notices?: string[] }): VNode {
  return (
    <>
      {notices.map((notice) => (
        <p key={notice} class="notice">
          {notice}
        </p>
      ))}
    </>
  );
}

/** Offers an update that is being held back. */
export function Behind({ query }: { query: Query<unknown> }): VNode | null {
  if (!query.behind) return null;
  return (
    <button type="button" class="behind" onClick={query.refresh}>
      Memory has changed. Show the latest
    </button>
  );
}
