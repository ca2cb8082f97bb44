import { useLayoutEffect } from "preact/hooks";

function inView(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Space above and below the page, for when it cannot be scrolled far enough. */
function makeRoom(above: number, below: number): void {
  const main = document.querySelector("main");
  if (!main) return;
  main.style.marginTop = above > 0 ? `${above}px` : "";
  main.style.minHeight = below > 0 ? `${document.documentElement.scrollHeight + below}px` : "";
}

/**
 * Holds a row at its place on the screen when `data` changes those above it: the one under the pointer, or else the
 * current one, or else the first in view.
 */
export function useSteady(data: unknown): void {
  // Measured while rendering, which is before the page changes.
  const hovered = document.querySelector(".item:hover, .group > header:hover");
  const current = document.querySelector(".item[aria-current=true]");
  const row = hovered ?? (current && inView(current) ? current : [...document.querySelectorAll(".item")].find(inView));
  const top = row?.getBoundingClientRect().top ?? 0;
  useLayoutEffect(() => {
    // A row that was drawn anew, as when its group changed, is found again by its id.
    const now = row?.isConnected ? row : row && document.getElementById(row.id);
    if (!now) return;
    const drift = (): number => Math.round(now.getBoundingClientRect().top - top);
    const follow = (): void => scrollBy({ top: drift(), behavior: "instant" });
    follow();
    if (hovered && drift() !== 0) {
      makeRoom(-drift(), drift());
      follow();
    }
    return () => makeRoom(0, 0);
  }, [data]);
}
