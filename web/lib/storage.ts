import { effect, type Signal, signal } from "@preact/signals";

const all = new Set<Signal<string | undefined>>();

/** A value that outlasts the page and follows other tabs. Where storage is blocked, it lasts for the page. */
export function stored(name: string): Signal<string | undefined> {
  const key = `cairn.${name}`;
  const value = signal<string | undefined>();
  all.add(value);
  try {
    value.value = localStorage.getItem(key) ?? undefined;
    effect(() => (value.value === undefined ? localStorage.removeItem(key) : localStorage.setItem(key, value.value)));
  } catch {
    return value;
  }
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = event.newValue ?? undefined;
  });
  return value;
}

/** Drops the entries of stored lists and maps in which any text, under its key, passes the test. */
export function dropStored(test: (text: string, key: string) => boolean): void {
  const holds = (data: unknown, key: string): boolean =>
    typeof data === "string" ? test(data, key) : Object.entries(data ?? {}).some(([name, inner]) => holds(inner, name));
  for (const value of all) {
    if (!value.value || !/^[[{]/.test(value.value)) continue;
    const data: object = JSON.parse(value.value);
    const kept = Object.entries(data).filter(([key, entry]) => !holds(entry, key));
    value.value = JSON.stringify(Array.isArray(data) ? kept.map(([, entry]) => entry) : Object.fromEntries(kept));
  }
}
