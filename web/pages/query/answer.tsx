import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { route, setParams } from "../../lib/route.ts";
import { Segments } from "../../ui/button.tsx";
import { More, Notices } from "../../ui/states.tsx";
import type { Answer } from "./ask.ts";
import { Cell } from "./cell.tsx";
import { foundIn } from "./found.ts";
import { FoundMap } from "./found-map.tsx";

const VIEWS: [string | undefined, string][] = [
  [undefined, "Table"],
  ["graph", "Graph"],
];

function Table({ columns, rows }: Answer): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="card query-rows" aria-label="Rows" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((column, at) => (
                <td key={column}>
                  <Cell value={row[at]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Plan({ rows }: Answer): VNode {
  return (
    <ol class="card padded query-plan" aria-label="Plan">
      {rows.map(([step], index) => (
        <li key={index}>{String(step)}</li>
      ))}
    </ol>
  );
}

function summaryOf({ rows, cursor, explained }: Answer): string {
  if (explained) return "The plan, first step first. The query was not run.";
  return cursor ? `The first ${count(rows.length, "row")}. More remain.` : count(rows.length, "row");
}

export function AnswerView({ answer, loading, more }: { answer: Answer; loading: boolean; more?: () => void }): VNode {
  const found = useMemo(() => foundIn(answer), [answer]);
  const drawable = found.nodes.length > 0;
  const view = drawable && route.value.params.view === "graph" ? "graph" : undefined;
  useKeys({ l: drawable && (() => setParams({ view: view ? undefined : "graph" })) });
  return (
    <div class="query-result" aria-busy={loading}>
      <Notices notices={answer.notices?.filter((notice) => !answer.cursor || !notice.includes(`"${answer.cursor}"`))} />
      <div class="toolbar">
        <span class="muted" role="status">
          {loading ? "Running…" : summaryOf(answer)}
        </span>
        {drawable && (
          <Segments label="View" value={view} options={VIEWS} onChange={(next) => setParams({ view: next })} />
        )}
      </div>
      {view ? <FoundMap found={found} /> : answer.explained ? <Plan {...answer} /> : <Table {...answer} />}
      <More pages={{ more, loading }} />
    </div>
  );
}
