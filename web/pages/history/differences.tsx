import { diffWordsWithSpace } from "diff";
import type { VNode } from "preact";
import type { Result } from "../../lib/api.ts";
import { prose } from "../../lib/format.ts";
import { EraseButton } from "../../ui/erase/offers.tsx";

type Difference = Result<"change">["differences"][number];

/** What the record said before and after. */
function textsOf({ kind, before, after }: Difference): (string | undefined)[] {
  const verbatim = ["passage", "quote", "mask"].includes(kind);
  return [before, after].map((state) => state && (verbatim ? state.text : prose(state.text)));
}

function Text(difference: Difference): VNode {
  const [before, after] = textsOf(difference);
  if (before === undefined || after === undefined) return <>{before ?? after}</>;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: 200 }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <>
      {parts.map(({ value, added, removed }, at) =>
        added ? <ins key={at}>{value}</ins> : removed ? <del key={at}>{value}</del> : value,
      )}
    </>
  );
}

function Line({ difference }: { difference: Difference }): VNode {
  const { id, kind, before, after } = difference;
  const [earlier, shown = earlier ?? ""] = textsOf(difference);
  const stored = (text: string): string => (kind === "passage" ? text : text.replace(/^.*?: /, ""));
  const [verb, sign] = !before ? ["added", "+"] : !after ? ["removed", "−"] : ["changed", "~"];
  const [was, is] = [(before ?? after)?.details ?? [], (after ?? before)?.details ?? []];
  return (
    <li class={verb}>
      <span class="sign" role="img" aria-label={verb}>
        {sign}
      </span>
      <span class="kind">{kind}</span>
      <div>
        <p>
          <Text {...difference} />
        </p>
        <div class="meta">
          {[...new Set([...was, ...is])].map((detail) => (
            <span key={detail}>
              {!is.includes(detail) ? <del>{detail}</del> : !was.includes(detail) ? <ins>{detail}</ins> : detail}
            </span>
          ))}
          {id && (
            <EraseButton
              record={{
                what: `this ${kind}`,
                shown,
                text: stored(shown),
                also: earlier && earlier !== shown ? [stored(earlier)] : [],
                target: { ids: [id] },
              }}
            />
          )}
        </div>
      </div>
    </li>
  );
}

export function Differences({ differences }: { differences: Difference[] }): VNode {
  return (
    <ul class="differences">
      {differences.map((difference, at) => (
        <Line key={at} difference={difference} />
      ))}
    </ul>
  );
}
