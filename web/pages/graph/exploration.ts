// An exploration lives in the address, so each step of it is a step of the browser's history.
import { useRef } from "preact/hooks";
import { asFailure, call, type Input } from "../../lib/api.ts";
import { endOfDay, today } from "../../lib/days.ts";
import { ownWrites, revision } from "../../lib/live.ts";
import { type Query, useLoad } from "../../lib/query.ts";
import { go, type Params, route } from "../../lib/route.ts";
import { labelFilters } from "../../ui/search-box.tsx";
import { joined, type MapData, type Part } from "./model.ts";

/** As `asOf`: links of every period. */
export const ANY_TIME = "any";
/** How many of the newest entities the opening map asks for, each time that more are wanted. */
export const OPENING_SIZES = [40, 80, 160, 320, 500];
/** Links fetched at a time, however many an entity has. */
const STEP = 200;

export interface Exploration {
  /** The entity that it starts at. */
  name?: string;
  /** The names that were expanded, each once for every page of its links. */
  open: string[];
  selected?: string;
  relations: string[];
  /** A day, or `ANY_TIME`. Today if unset. */
  asOf?: string;
  /** A place in `OPENING_SIZES`. */
  more: number;
}

/** A list is written a line an item, with its own line breaks and percent signs escaped. */
export const listParam = (items: string[]): string =>
  items.map((item) => item.replace(/[%\n]/g, encodeURIComponent)).join("\n");
const listOf = (text = ""): string[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((item) => item.replace(/%25|%0A/g, decodeURIComponent));

export function exploration(): Exploration {
  const { name, open, selected, relations, asOf, more } = route.value.params;
  const size = Number(more) in OPENING_SIZES ? Number(more) : 0;
  return { name, open: listOf(open), selected, relations: listOf(relations), asOf, more: size };
}

export const step = (params: Params): void => go("graph", { ...route.value.params, ...params });

/** Starts anew at an entity, with the same date and filters. */
export const startAt = (name: string): Params => ({ ...route.value.params, name, open: "", selected: "", more: "" });

/** `asked` names all that was asked for, and `filtered` the date and filters alone. */
export function useMap({
  name: centre,
  open,
  relations,
  asOf = today(),
  more,
}: Exploration): Query<MapData & { asked: string; filtered: string }> {
  const filters = { ...labelFilters(), relations, asOf: asOf === ANY_TIME ? undefined : endOfDay(asOf) };
  const filtered = JSON.stringify([filters, more]);
  const asked = JSON.stringify([centre, open, filtered]);
  const fetched = useRef({ at: "", parts: new Map<string, Part>() });
  return useLoad(asked, async () => {
    const at = `${revision.peek()} ${ownWrites.peek()} ${filtered}`;
    if (fetched.current.at !== at) fetched.current = { at, parts: new Map() };
    const cache = fetched.current.parts;
    const last = new Map<string | undefined, Part>();
    async function nextPart(name: string | undefined): Promise<Part> {
      const limit = name === undefined ? OPENING_SIZES[more] : STEP;
      const input: Input<"neighbours"> = { name, cursor: last.get(name)?.cursor, limit, ...filters };
      const part = cache.get(JSON.stringify(input)) ?? (await call("neighbours", input));
      cache.set(JSON.stringify(input), part);
      last.set(name, part);
      return part;
    }

    const parts: [Part, ...Part[]] = [await nextPart(centre)];
    for (const name of open) {
      if (last.has(name) && !last.get(name)?.cursor) continue;
      try {
        parts.push(await nextPart(name));
      } catch (error) {
        // One that was expanded may have been forgotten or renamed since.
        if (asFailure(error).code !== "unknown_entity") throw error;
      }
    }
    return { ...joined(parts), asked, filtered };
  });
}
