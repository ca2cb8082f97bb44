import type { ComponentChildren, VNode } from "preact";
import { href, route } from "../../lib/route.ts";
import { PageHead } from "../../ui/states.tsx";

const TABS = { briefing: "Briefing", rules: "Rules", tasks: "Tasks", pairs: "Unsettled pairs" };

/** The head of the briefing, and of the lists that it draws on, with the way from each to the others. */
export function BriefingHead({ lead, children }: { lead: string; children?: ComponentChildren }): VNode {
  const open = route.value.page as keyof typeof TABS;
  const tabs = (
    <nav class="tabs" aria-label="What agents are told">
      {Object.entries(TABS).map(([page, title]) => (
        <a key={page} href={href(page)} aria-current={page === open ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
  return (
    <>
      {tabs}
      <PageHead title={TABS[open]} lead={lead}>
        {children}
      </PageHead>
    </>
  );
}
