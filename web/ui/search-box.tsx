import { Search } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Result } from "../lib/api.ts";
import { number, tagLabel } from "../lib/format.ts";
import { type Params, route, setParams } from "../lib/route.ts";
import { Select } from "./button.tsx";

/** Keeps what is typed in the address, as `q`. */
export function SearchBox({ label, large = false }: { label: string; large?: boolean }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (large) input.current?.focus();
  }, [large]);
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.preventDefault();
    input.current?.blur();
  }
  return (
    <label class={`search-box ${large ? "large" : ""}`}>
      <Search size={large ? 19 : 15} aria-hidden />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={route.value.params.q ?? ""}
        onInput={(event) => setParams({ q: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
    </label>
  );
}

/** The type and tag in the address, as an operation takes them. */
export function labelFilters(): { types?: string[]; tags?: string[] } {
  const { type, tag } = route.value.params;
  return { types: type ? [type] : undefined, tags: tag ? [tag] : undefined };
}

interface FilterProps {
  labels?: Pick<Result<"entities">, "types" | "tags">;
  onChange?(params: Params): void;
}

export function LabelFilters({ labels, onChange = setParams }: FilterProps): VNode {
  function choice(key: "type" | "tag", label: string): VNode {
    const value = route.value.params[key] ?? "";
    const options = new Map([["", `Any ${key}`]]);
    for (const { name, entities } of labels?.[`${key}s`] ?? [])
      if (name) options.set(name, `${key === "tag" ? tagLabel(name) : name} (${number(entities)})`);
    if (!options.has(value)) options.set(value, value);
    return <Select label={label} value={value} options={[...options]} onChange={(next) => onChange({ [key]: next })} />;
  }
  return (
    <>
      {choice("type", "Type")}
      {choice("tag", "Tag")}
    </>
  );
}
