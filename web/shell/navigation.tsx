import {
  Ellipsis,
  FileCode,
  FileText,
  GraduationCap,
  History,
  Inbox,
  type LucideIcon,
  ScrollText,
  Search,
  Settings,
  Shapes,
  Sprout,
  SquareTerminal,
  Waypoints,
} from "lucide-preact";
import type { VNode } from "preact";
import { useId, useRef } from "preact/hooks";
import { atLeast } from "../lib/format.ts";
import { useKeys } from "../lib/keys.ts";
import { useQuery } from "../lib/query.ts";
import { go, href } from "../lib/route.ts";

const SECTIONS: [page: string, title: string, icon: LucideIcon][] = [
  ["inbox", "Inbox", Inbox],
  ["briefing", "Briefing", ScrollText],
  ["search", "Search", Search],
  ["entities", "Entities", Shapes],
  ["graph", "Graph", Waypoints],
  ["query", "Query", SquareTerminal],
  ["history", "History", History],
  ["sources", "Sources", FileText],
  ["learning", "Learning", GraduationCap],
  ["skills", "Skills", FileCode],
  ["upkeep", "Upkeep", Sprout],
  ["settings", "Settings", Settings],
];

/** There are more pages than digits, so Briefing has B, and Skills C, for code. */
const keyOf = (index: number): string => "1b2345678c90".charAt(index);

/** How many sections the bar of a narrow screen has room to name. The others are under More. */
const IN_THE_BAR = 4;

function Waiting(): VNode | null {
  const totals = useQuery("inbox", { limit: 1 }).data?.totals;
  if (!totals) return null;
  const { unreviewed, proposals } = totals;
  const all = { count: unreviewed.count + proposals.count, capped: unreviewed.capped || proposals.capped };
  return all.count > 0 ? <span class="count">{atLeast(all)}</span> : null;
}

export function Navigation({ section }: { section: string }): VNode {
  const menu = useRef<HTMLDivElement>(null);
  const menuId = useId();
  useKeys(Object.fromEntries(SECTIONS.map(([name], index) => [keyOf(index), () => go(name)])));
  const links = SECTIONS.map(([name, title, Icon], index) => (
    <a
      key={name}
      href={href(name)}
      aria-current={name === section ? "page" : undefined}
      onClick={() => menu.current?.hidePopover()}
    >
      <Icon size={17} aria-hidden />
      <span class="title">{title}</span>
      {name === "inbox" && <Waiting />}
      <kbd aria-hidden>{keyOf(index).toUpperCase()}</kbd>
    </a>
  ));
  return (
    <nav aria-label="Pages">
      {links.slice(0, IN_THE_BAR)}
      <button type="button" popovertarget={menuId}>
        <Ellipsis size={17} aria-hidden />
        More
      </button>
      <div ref={menu} id={menuId} class="more-pages" popover="auto">
        {links.slice(IN_THE_BAR)}
      </div>
    </nav>
  );
}
