import type { VNode } from "preact";

/** Where a passage stands in its document, for a row of details. */
export function LayoutNote({ of }: { of: { headings?: string[]; firstLine?: number; lastLine?: number } }): VNode {
  const { headings, firstLine, lastLine } = of;
  return (
    <>
      {headings && <span>{headings.join(" › ")}</span>}
      {firstLine && <span>{firstLine === lastLine ? `Line ${firstLine}` : `Lines ${firstLine}–${lastLine}`}</span>}
    </>
  );
}
