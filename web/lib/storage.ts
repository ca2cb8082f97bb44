import { computed, effect, type Signal, signal } from "@preact/signals";

/** A value that outlasts the page and follows other tabs. Where storage is blocked, it lasts for the page. */
export function stored(name: string): Signal<string | undefined> {
  const key = `cairn.${name}`;
  const value = signal<string | undefined>();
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

const collections = new Set<{ value: object }>();

/** A stored list or map. What is not JSON counts as empty. */
export function storedJson<T extends object>(name: string, empty: T): { value: T } {
  const text = stored(name);
  const parsed = computed((): T => {
    try {
      return JSON.parse(text.value ?? "") ?? empty;
    } catch {
      return empty;
    }
  });
  const collection = {
    get value(): T {
      return parsed.value;
    },
    set value(next: T) {
      text.value = JSON.stringify(next);
    },
  };
  collections.add(collection);
  return collection;
}

/** Drops the entries of stored lists and maps in which any text, under its key, passes the test. */
export function dropStored(test: (text: string, key: string) => boolean): void {
  const holds = (data: unknown, key: string): boolean =>
    typeof data === "string" ? test(data, key) : Object.entries(data ?? {}).some(([name, inner]) => holds(inner, name));
  for (const collection of collections) {
    const kept = Object.entries(collection.value).filter(([key, entry]) => !holds(entry, key));
    collection.value = Array.isArray(collection.value) ? kept.map(([, entry]) => entry) : Object.fromEntries(kept);
  }
}
