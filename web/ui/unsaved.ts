import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Field = HTMLInputElement | HTMLTextAreaElement;

const NOT_TYPED = ["checkbox", "radio", "select-one"];

/** Gives a test of whether something typed, pasted or chosen from disk in `box` would be lost with it. */
export function useUnsaved(box: RefObject<HTMLElement>): () => boolean {
  const touched = useRef(new Set<Field>()).current;
  useLayoutEffect(() => {
    box.current?.addEventListener("input", ({ target }) => touched.add(target as Field));
  }, []);
  return () =>
    [...touched].some(
      ({ type, value, defaultValue }) => type === "file" || (!NOT_TYPED.includes(type) && value !== defaultValue),
    );
}
