import { computed, signal } from "@preact/signals";

export type Params = Record<string, string | undefined>;

export function routeOf(hash: string): { page: string; params: Params } {
  const [, page, query] = /^#\/([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { page: page || "inbox", params: Object.fromEntries(new URLSearchParams(query)) };
}

const read = (): ReturnType<typeof routeOf> => routeOf(location.hash);

/** Addresses look like `#/entity?name=Mira&project=work`. */
export const route = signal(read());
addEventListener("hashchange", () => {
  route.value = read();
});

/** Unset for the server's default project. */
export const project = computed(() => route.value.params.project);

export function href(page: string, params: Params = {}): string {
  const given = Object.entries({ project: project.value, ...params }).filter(
    (pair): pair is [string, string] => !!pair[1],
  );
  return `#/${page}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function go(page: string, params?: Params): void {
  location.hash = href(page, params);
  route.value = read();
}

/** Goes to a page without adding a step to the browser's history. */
export function replace(page: string, params?: Params): void {
  history.replaceState(null, "", href(page, params));
  route.value = read();
}

export const setParams = (params: Params): void => replace(route.value.page, { ...route.value.params, ...params });
