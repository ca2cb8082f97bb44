import type { VNode } from "preact";

const BARS = /([█░](?:\s*[█░])*)/;

/** A source's words. Its bars are faint and explained, but stay as they are, since a writer may have typed them. */
export function SourceText({ text }: { text: string }): VNode {
  const pieces = text.split(BARS).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <span key={at} class="blanked" title="█ stands for erased words, and ░ for those of a forgotten or rejected fact">
        {piece}
      </span>
    ),
  );
  return <>{pieces}</>;
}
