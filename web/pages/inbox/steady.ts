import { useLayoutEffect } from "preact/hooks";

function inView(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Holds the current row, or else the first in view, at its place on the screen when `data` brings rows above it. */
export function useSteady(data: unknown): void {
  // Measured while rendering, which is before the page changes.
  const current = document.querySelector(".item[aria-current=true]");
  const row = current && inView(current) ? current : [...document.querySelectorAll(".item")].find(inView);
  const top = row?.getBoundingClientRect().top ?? 0;
  useLayoutEffect(() => {
    // A row that was drawn anew, as when its group changed, is found again by its id.
    const now = row && document.getElementById(row.id);
    if (now) scrollBy({ top: now.getBoundingClientRect().top - top, behavior: "instant" });
  }, [data]);
}
