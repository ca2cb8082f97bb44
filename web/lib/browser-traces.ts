import { signal } from "@preact/signals";
import { forgetActs, toast } from "./acts.ts";
import { type Params, replace, routeOf } from "./route.ts";
import { dropStored, storedJson } from "./storage.ts";

type Test = (text: string, key: string) => boolean;

/** Rises with each erase. The open page is then drawn anew, since its fields and held answers may have the text. */
export const erasures = signal(0);

/** Where a page leads once the name in its address has gone. */
const LISTS: Record<string, string> = { entity: "entities", source: "sources", skill: "skills" };

/** A page cannot rewrite the other steps of its history, so it notes the parameters to drop when it comes to one. */
const marked = storedJson<{ step: string; key: string }[]>("steps", []);
const MOST_MARKED = 500;

type Step = { id: string; url: string | null };
/** Absent in older browsers. */
const { navigation } = globalThis as { navigation?: { currentEntry: Step | null; entries(): Step[] } };

/** Takes the parameters that pass the test out of the address. */
function dropParams(test: Test): void {
  const { page, params } = routeOf(location.hash);
  const keys = keysOf(params, test);
  if (keys.length === 0) return;
  const list = keys.includes("name") && LISTS[page];
  const kept = list ? [] : Object.entries(params).filter(([key]) => !keys.includes(key));
  replace(list || page, { project: params.project, ...Object.fromEntries(kept) });
}

const keysOf = (params: Params, test: Test): string[] =>
  Object.keys(params).filter((key) => key !== "project" && test(params[key] ?? "", key));

/** A step gets another id with another address, so each mark applies once. */
function dropMarked(): void {
  dropParams((_, key) => marked.value.some((mark) => mark.step === navigation?.currentEntry?.id && mark.key === key));
}
dropMarked();
// It comes before hashchange, so no page sees the words.
addEventListener("popstate", dropMarked);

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
  dropParams(holds);
  const marks = (navigation?.entries() ?? []).flatMap(({ id, url }) =>
    keysOf(routeOf(url ? new URL(url).hash : "").params, holds).map((key) => ({ step: id, key })),
  );
  marked.value = [...marked.value, ...marks].slice(-MOST_MARKED);
  erasures.value++;
}
