import type { VNode } from "preact";
import { useDebounced, usePages, useQuery } from "../../lib/query.ts";
import { go, route } from "../../lib/route.ts";
import { Segments } from "../../ui/button.tsx";
import { Command } from "../../ui/connect.tsx";
import { SearchBox } from "../../ui/search-box.tsx";
import { Empty, Listed, Loaded, PageHead, Stones } from "../../ui/states.tsx";
import { KINDS, type Kind, NodeList } from "./nodes.tsx";
import { Runs } from "./runs.tsx";

const TABS: [string, string][] = [
  ...Object.entries(KINDS).map(([kind, { title }]): [string, string] => [kind, title]),
  ["runs", "Runs"],
];

function Begin(): VNode {
  return (
    <div class="welcome">
      <Stones />
      <h2>No skills yet</h2>
      <div class="card padded stack">
        <p>
          Start your agent's server with the skills tools, and ask the agent to save what it worked out as a script.
        </p>
        <Command label="the server's command" text="cairn --toolsets skills" />
        <p>
          Or import a folder that has a <code>SKILL.md</code>.
        </p>
        <Command label="the import command" text="cairn import ./my-skill" />
      </div>
    </div>
  );
}

function Nodes({ kind }: { kind: Kind }): VNode {
  const name = useDebounced(route.value.params.q);
  const pages = usePages("skillNodes", { kind, name });
  const { title } = KINDS[kind];
  return (
    <Listed
      pages={pages}
      items={(page) => page.nodes}
      empty={
        pages.data?.[0].empty ? (
          <Begin />
        ) : (
          <Empty title={`No ${title.toLowerCase()} here`}>
            {name ? "Search also finds them by what they do." : "The other tabs show what agents have stored."}
          </Empty>
        )
      }
    >
      {(nodes) => <NodeList label={title} nodes={nodes} />}
    </Listed>
  );
}

export function SkillsPage(): VNode {
  const newest = useQuery("skillNodes", {});
  const asked = TABS.find(([name]) => name === route.value.params.show);
  const [tab] = asked ?? TABS.find(([name]) => newest.data?.nodes.some(({ kind }) => kind === name)) ?? ["skill"];
  const list = tab === "runs" ? <Runs /> : <Nodes key={tab} kind={tab as Kind} />;
  return (
    <>
      <PageHead title="Skills" lead="What agents have worked out and kept as code, and what they ran." />
      <div class="toolbar">
        <Segments label="Show" value={tab} options={TABS} onChange={(show) => go("skills", { show })} />
        {tab !== "runs" && <SearchBox label="Name contains" />}
      </div>
      {asked ? list : <Loaded query={newest}>{() => list}</Loaded>}
    </>
  );
}
