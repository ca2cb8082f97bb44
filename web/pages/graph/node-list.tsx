import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { hueOf, number, span, words } from "../../lib/format.ts";
import { Line } from "./legend.tsx";
import { type Drawing, type DrawnNode, linksAt } from "./model.ts";

/** A value to show beside each node, and what it is. */
export interface Figures {
  title: string;
  values: Map<string, string>;
}

interface Props {
  drawing: Drawing;
  chosen?: DrawnNode;
  /** The number of links drawn, if unset. */
  figures?: Figures;
  onChoose(id: string): void;
}

interface Group {
  title: string;
  relation: string;
  rows: { key: string; node: DrawnNode; period?: string }[];
}

/** The nodes that one is linked to, by relation and direction, the smallest group first so that a long one hides none. */
function groupsAt(drawing: Drawing, { id, name }: DrawnNode): Group[] {
  const nodes = new Map(drawing.nodes.map((node) => [node.id, node]));
  const groups = new Map<string, Group>();
  for (const link of linksAt(drawing).get(id) ?? []) {
    const { relation } = link;
    const leaves = link.from === id;
    const title = leaves ? `${name} ${words(relation)} …` : `… ${words(relation)} ${name}`;
    const group = groups.get(title) ?? { title, relation, rows: [] };
    const node = nodes.get(leaves ? link.to : link.from);
    if (node) group.rows.push({ key: link.id, node, period: span(link) });
    groups.set(title, group);
  }
  for (const { rows } of groups.values())
    rows.sort((a, b) => a.node.name.localeCompare(b.node.name, undefined, { numeric: true }));
  return [...groups.values()].sort((a, b) => a.rows.length - b.rows.length);
}

/** The map in words: the chosen node's links, then every other node. */
export function NodeList({ drawing, chosen, figures, onChoose }: Props): VNode {
  const list = useRef<HTMLUListElement>(null);
  const groups = chosen ? groupsAt(drawing, chosen) : [];
  const grouped = new Set([chosen, ...groups.flatMap(({ rows }) => rows.map(({ node }) => node))]);
  const others = drawing.nodes.filter((node) => !grouped.has(node));
  const drawn = linksAt(drawing);
  const linkCount = (id: string): string => (drawn.get(id)?.length ? number(drawn.get(id)?.length ?? 0) : "");
  useLayoutEffect(() => list.current?.scrollTo(0, 0), [chosen?.id]);

  function row(key: string, { id, name, type }: DrawnNode, note?: string): VNode {
    function choose(): void {
      // The row is about to go, and the keyboard's place would go with it.
      list.current?.focus({ preventScroll: true });
      onChoose(id);
    }
    return (
      <li key={key}>
        <button type="button" title={name} onClick={choose}>
          <span class={type ? `type hue-${hueOf(type)}` : "type"} title={type} />
          <span class="name">{name}</span>
          {note && <span class="muted">{note}</span>}
        </button>
      </li>
    );
  }

  return (
    <ul ref={list} class="node-list" aria-label="On the map" tabIndex={-1}>
      {groups.map(({ title, relation, rows }) => (
        <li key={title}>
          <details open>
            <summary>
              <Line drawing={drawing} relation={relation} />
              <span class="name">{title}</span>
              <span class="muted">{number(rows.length)}</span>
            </summary>
            <ul aria-label={title}>{rows.map(({ key, node, period }) => row(key, node, period))}</ul>
          </details>
        </li>
      ))}
      {others.length > 0 && (
        <li>
          <h2>
            <span class="name">{chosen ? "Also on the map" : "On the map"}</span>
            <span class="muted">{figures?.title ?? (drawing.links.length > 0 && "links drawn")}</span>
          </h2>
          <ul>
            {others.map((node) => row(node.id, node, figures ? figures.values.get(node.id) : linkCount(node.id)))}
          </ul>
        </li>
      )}
    </ul>
  );
}
