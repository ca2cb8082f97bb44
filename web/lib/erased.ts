import { signal } from "@preact/signals";
import { forgetActs, toast } from "./acts.ts";
import { replace, route } from "./route.ts";
import { dropStored } from "./storage.ts";

/** Rises with each erase. The open page is then drawn anew, since its fields and held answers may have the text. */
export const erasures = signal(0);

/** Where a page leads once the name in its address has gone. */
const LISTS: Record<string, string> = { entity: "entities", source: "sources", skill: "skills" };

const level = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, " ").trim();

/** Takes erased texts out of this browser. It does not know a masked secret, so with one, all that was typed goes. */
export function forgetErased(texts: readonly string[], { masked }: { masked: boolean }): void {
  const erased = texts.map(level).filter(Boolean);
  const has = (text: string): boolean => erased.some((one) => level(text).includes(one));
  const isPart = (typed: string): boolean => erased.some((one) => one.includes(level(typed)));
  const isTyped = (key: string): boolean => key === "q" || key === "parameters";
  const holds = (text: string, key: string): boolean =>
    has(text) || (isTyped(key) && text !== "" && (masked || isPart(text)));

  forgetActs();
  toast.value = undefined;
  dropStored(holds);
  const { page, params } = route.value;
  const kept = Object.fromEntries(
    Object.entries(params).filter(([key, value = ""]) => key === "project" || !holds(value, key)),
  );
  const list = params.name && !kept.name && LISTS[page];
  if (list) replace(list);
  else replace(page, kept);
  erasures.value++;
}
