import type { VNode } from "preact";
import { useQuery } from "../../lib/query.ts";
import { href, route } from "../../lib/route.ts";
import { Select } from "../../ui/button.tsx";
import { Command } from "../../ui/connect.tsx";
import { Loaded, PageHead, Stones } from "../../ui/states.tsx";
import { ComingWeeks, OverTime } from "./charts.tsx";
import { choose, useChosen } from "./choices.ts";
import { Curriculum } from "./curriculum.tsx";
import { Plan } from "./plan.tsx";
import type { Overview } from "./state.tsx";

const HEAD = { title: "Learning", lead: "What is mastered, what is due, and what to learn next." };

function Begin(): VNode {
  return (
    <div class="welcome">
      <Stones />
      <h2>No topics yet</h2>
      <p class="lead">Give an agent the learning tools, and ask it to plan a subject and tutor you.</p>
      <div class="card padded stack">
        <p class="muted">In Claude Code, run this once. Other clients take the same arguments.</p>
        <Command label="the set-up" text="claude mcp add cairn -- cairn --toolsets learning" />
      </div>
      <p class="muted">
        Or <a href={href("settings")}>import a curriculum</a> from CSV or JSON, or run <code>cairn demo</code> for an
        example.
      </p>
    </div>
  );
}

function StudentChoice({ students }: Overview): VNode | null {
  const { student = "" } = route.value.params;
  const names = [...new Set(["", ...students, student])];
  if (names.length === 1) return null;
  return (
    <Select
      label="Student"
      value={student}
      options={names.map((name) => [name, name || "Your own progress"])}
      onChange={(name) => choose({ student: name })}
    />
  );
}

function Learning(): VNode {
  const query = useQuery("studyOverview", { student: route.value.params.student });
  return (
    <>
      <PageHead {...HEAD}>{!!query.data?.topics && <StudentChoice {...query.data} />}</PageHead>
      <Loaded query={query}>
        {(overview) =>
          overview.topics === 0 ? (
            <Begin />
          ) : (
            <>
              <div class="study-summary">
                <Plan />
                <ComingWeeks {...overview} />
                <OverTime {...overview} />
              </div>
              <Curriculum domains={overview.domains} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

export function LearningPage(): VNode {
  return useChosen() ? <Learning /> : <PageHead {...HEAD} />;
}
