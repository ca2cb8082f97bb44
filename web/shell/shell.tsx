import { Keyboard } from "lucide-preact";
import type { FunctionComponent, VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { undoLast } from "../lib/acts.ts";
import { erasures } from "../lib/browser-traces.ts";
import { useKeys } from "../lib/keys.ts";
import { pulse, pulseFailure, watch } from "../lib/live.ts";
import { useQuery } from "../lib/query.ts";
import { go, href, project, replace, route } from "../lib/route.ts";
import { isOwner, projectLabel, session } from "../lib/session.ts";
import { BriefingPage } from "../pages/briefing/briefing.tsx";
import { PairsPage } from "../pages/briefing/pairs.tsx";
import { RulesPage } from "../pages/briefing/rules.tsx";
import { TasksPage } from "../pages/briefing/tasks.tsx";
import { EntitiesPage } from "../pages/entities.tsx";
import { EntityPage } from "../pages/entity/entity.tsx";
import { FactPage } from "../pages/fact.tsx";
import { GraphPage } from "../pages/graph/graph.tsx";
import { HistoryPage } from "../pages/history/history.tsx";
import { InboxPage } from "../pages/inbox/inbox.tsx";
import { LearningPage } from "../pages/learning/learning.tsx";
import { QueryPage } from "../pages/query/query.tsx";
import { SearchPage } from "../pages/search.tsx";
import { SettingsPage } from "../pages/settings/settings.tsx";
import { SkillPage } from "../pages/skills/skill.tsx";
import { SkillsPage } from "../pages/skills/skills.tsx";
import { ExtractionPage } from "../pages/sources/extraction.tsx";
import { SourcePage } from "../pages/sources/source.tsx";
import { SourcesPage } from "../pages/sources/sources.tsx";
import { UpkeepPage } from "../pages/upkeep/upkeep.tsx";
import { Button, Select } from "../ui/button.tsx";
import { EraseDialogs } from "../ui/erase/dialog.tsx";
import { EraseWords } from "../ui/erase/offers.tsx";
import { Empty, PageHead, Stones } from "../ui/states.tsx";
import { FindUser } from "./find-user.tsx";
import { Navigation } from "./navigation.tsx";
import { Shortcuts } from "./shortcuts.tsx";
import { Toasts } from "./toast.tsx";

const PAGES: [name: string, page: FunctionComponent, section?: string][] = [
  ["inbox", InboxPage],
  ["briefing", BriefingPage],
  ["rules", RulesPage, "briefing"],
  ["tasks", TasksPage, "briefing"],
  ["pairs", PairsPage, "briefing"],
  ["search", SearchPage],
  ["entities", EntitiesPage],
  ["entity", EntityPage, "entities"],
  ["fact", FactPage, "entities"],
  ["graph", GraphPage],
  ["query", QueryPage],
  ["history", HistoryPage],
  ["sources", SourcesPage],
  ["source", SourcePage, "sources"],
  ["extraction", ExtractionPage, "sources"],
  ["learning", LearningPage],
  ["skills", SkillsPage],
  ["skill", SkillPage, "skills"],
  ["upkeep", UpkeepPage],
  ["settings", SettingsPage],
];

function NotFound(): VNode {
  return (
    <>
      <PageHead title="No such page" />
      <Empty title="The trail ends here">
        Go back to the <a href={href("inbox")}>inbox</a>.
      </Empty>
    </>
  );
}

/** No project has this name, since none begins with a space. */
const FIND_USER = " user";

function ProjectChoice(): VNode {
  const open = pulse.value?.project ?? project.value ?? "";
  const { projects = [], users } = useQuery("projectList", {}).data ?? {};
  const listed = projects.map(({ name }) => name);
  const [finding, setFinding] = useState(false);
  const stranded = !project.value && !pulse.value && [403, 404].includes(pulseFailure.value?.status ?? 0);
  useEffect(() => {
    // A token may be for other projects than the server's default.
    if (stranded && listed[0]) replace("inbox", { project: listed[0] });
  }, [stranded, listed[0]]);
  // A private project is listed only from its first write.
  const names = [...new Set([session.value?.privateProject ?? "", ...listed, open])].filter(Boolean);
  const options = names.map((name): [string, string] => [name, projectLabel(name)]);
  if (users) options.push([FIND_USER, `Find a user (${users.toLocaleString()})…`]);
  const choose = (name: string): void => (name === FIND_USER ? setFinding(true) : go("inbox", { project: name }));
  return (
    <>
      <Select key={finding} label="Project" value={open} options={options} onChange={choose} />
      {finding && <FindUser onClose={() => setFinding(false)} />}
    </>
  );
}

export function Shell(): VNode {
  const { page, params } = route.value;
  const [, Page = NotFound, section = page] = PAGES.find(([name]) => name === page) ?? [];
  const [help, setHelp] = useState(false);
  useLayoutEffect(() => {
    const stop = watch();
    return () => {
      stop();
      // Or the next project's page would first be drawn with this one's pulse.
      pulse.value = undefined;
    };
  }, []);
  useEffect(() => {
    scrollTo(0, 0);
  }, [page, params.name]);
  useKeys({
    "/": () => (page === "search" ? document.querySelector<HTMLElement>("input[type=search]")?.focus() : go("search")),
    "?": () => setHelp(true),
    u: undoLast,
  });
  const offline = pulseFailure.value?.mayPass;
  return (
    <div class="shell">
      <header class="side">
        <a class="brand" href={href("inbox")}>
          <Stones />
          Cairn
        </a>
        <ProjectChoice />
        <Navigation section={section} />
        <div class="side-foot">
          <span class={`live ${offline ? "off" : ""}`} role="status">
            {offline ? "Reconnecting…" : "Live"}
          </span>
          {isOwner.value && <EraseWords />}
          <Button icon={Keyboard} hint="?" tone="quiet" onClick={() => setHelp(true)}>
            Keys
          </Button>
        </div>
      </header>
      {/* After an erase the inbox keeps its place: it reloads all that it shows, and empties its own editor. */}
      <main class={`page page-${page}`}>
        <Page key={Page === InboxPage ? undefined : `${params.name} ${erasures.value}`} />
      </main>
      <Toasts />
      <EraseDialogs />
      {help && <Shortcuts onClose={() => setHelp(false)} />}
    </div>
  );
}
