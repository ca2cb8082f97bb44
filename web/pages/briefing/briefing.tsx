import type { VNode } from "preact";
import type { Result } from "../../lib/api.ts";
import { count, number } from "../../lib/format.ts";
import { useQuery, useRepeat } from "../../lib/query.ts";
import { href, route, setParams } from "../../lib/route.ts";
import { projectLabel } from "../../lib/session.ts";
import { Segments } from "../../ui/button.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { BriefingHead } from "./head.tsx";

type Briefing = Result<"briefing">;
type Item = Briefing["items"][number];

const REFRESH_MS = 5000;

function addressOf({ kind, id, name, project }: Item): string {
  const elsewhere = project && { project };
  if (kind === "fact") return href("fact", { id, ...elsewhere });
  return kind === "entity" ? href("entity", { name, ...elsewhere }) : href("source", { name, at: id, ...elsewhere });
}

/** Nothing is added to the text or taken from it, so it can be copied as it is. */
function Text({ text, items }: Briefing): VNode {
  const byLine = new Map(items.map((item) => [item.line, item]));
  return (
    <pre class="card briefing-text">
      {text.split(/(?<=\n)/).map((line, at) => {
        const item = byLine.get(line.slice(0, -1));
        return item ? (
          <a key={at} class={item.project ? "personal" : ""} href={addressOf(item)}>
            {line}
          </a>
        ) : (
          <span key={at} class={line.startsWith("# ") ? "heading" : ""}>
            {line}
          </span>
        );
      })}
    </pre>
  );
}

function Size({ items, bytes, tokens, budget, personal, auto }: Briefing): VNode {
  const shared = items.filter(({ project }) => project).length;
  return (
    <>
      <div class="meta briefing-size">
        <span>{count(items.length, "item")}</span>
        <span>{count(bytes, "byte")}</span>
        <span>
          About {number(tokens)} of {count(budget, "token")}
        </span>
        {auto && personal && (
          <a class="badge info" href={href("briefing", { project: personal })}>
            {count(shared, "item")} from {projectLabel(personal)}
          </a>
        )}
      </div>
      {tokens > budget && <p class="notice">Pinned facts and kept rules are always given, even past the budget.</p>}
    </>
  );
}

function Reach({ personal, auto }: { personal: string; auto: boolean }): VNode {
  return (
    <div class="toolbar">
      <Segments
        label="Projects"
        value={auto}
        options={[
          [true, `With ${projectLabel(personal)}`],
          [false, "This project alone"],
        ]}
        onChange={(next) => setParams({ auto: next ? "yes" : "no" })}
      />
      <span class="muted">
        {auto ? (
          <>
            As an agent gets it in this project’s repository, under <code>--project auto</code>.
          </>
        ) : (
          <>
            As an agent gets it when <code>--project</code> names this project.
          </>
        )}
      </span>
    </div>
  );
}

export function BriefingPage(): VNode {
  const { auto } = route.value.params;
  const query = useQuery("briefing", { auto: auto ? auto === "yes" : undefined });
  // Only the open project is watched, and a briefing also changes with the personal one and with the time.
  useRepeat(query, REFRESH_MS);
  return (
    <>
      <BriefingHead lead="What an agent is told as a chat begins, word for word. Choose a line to see or correct it." />
      <Loaded query={query}>
        {(briefing) => (
          <>
            {briefing.personal && <Reach personal={briefing.personal} auto={briefing.auto} />}
            {briefing.text ? (
              <>
                <Size {...briefing} />
                <Text {...briefing} />
              </>
            ) : (
              <Empty title="An agent is told nothing">
                {briefing.budget === 0
                  ? "Briefings are turned off: the briefingTokens setting is 0."
                  : "Rules, open tasks and recent facts appear here once there are some."}
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
