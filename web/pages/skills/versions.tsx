import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { href } from "../../lib/route.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { VersionPicker } from "../../ui/version-picker.tsx";
import { Code } from "./code.tsx";
import type { Detail } from "./nodes.tsx";
import { Part } from "./part.tsx";

export const isCurrent = ({ shown, versions }: Detail): boolean => shown.number === versions.length;

function Choice({ node: { entity, kind, pinned, versions, shown, against } }: { node: Detail }): VNode {
  const said = ({ change }: { change?: string }): string =>
    change ? `Went back to version ${shown.number}` : `The current version is the same as version ${shown.number}`;
  const goBack = () => act(said, call("skillSave", { name: entity, kind, revert: shown.number }));
  return (
    <VersionPicker
      versions={versions.map((one) => ({ ...one, id: String(one.number) }))}
      shown={String(shown.number)}
      against={against && String(against.number)}
      goBack={(pinned ? isOwner : canWrite).value ? goBack : undefined}
    />
  );
}

const LISTED = 10;

/** The latest versions, each leading to what it changed. */
export function VersionList({ node: { id, kind, versions, shown } }: { node: Detail }): VNode | null {
  if (versions.length === 1) return null;
  const words = { body: kind === "script" ? "code" : "text", description: "description", signature: "signature" };
  return (
    <Part title="Versions">
      <ul class="card list" aria-label="Versions">
        {versions.slice(0, LISTED).map(({ number, at, writer, changed }) => (
          <li key={number} class="entry">
            <div class="row">
              <a
                class="entity-link"
                href={href("skill", { id, version: String(number) })}
                aria-current={number === shown.number}
              >
                Version {number}
              </a>
              {number === versions.length && <span class="badge good">Current</span>}
              <div class="meta">
                <span>{writer}</span>
                <When at={at} />
                {number > 1 && (
                  <a href={href("skill", { id, version: String(number), against: String(number - 1) })}>
                    Changed the {changed.map((part) => words[part]).join(" and ")}
                  </a>
                )}
              </div>
            </div>
          </li>
        ))}
      </ul>
      {versions.length > LISTED && (
        <p class="more muted">These are the latest {LISTED}. The menu above has them all.</p>
      )}
    </Part>
  );
}

/** A body in one of its versions, alone or against another. The address holds the choice. */
export function Versions({ node }: { node: Detail }): VNode | null {
  const { versions, kind, shown, against } = node;
  if (!shown.body && versions.length === 1) return null;
  const made = versions.find(({ number }) => number === shown.number);
  const reworded = (["description", "signature"] as const).filter(
    (field) => against && against[field] !== shown[field],
  );
  return (
    <Part title={kind === "script" ? "Code" : "Text"} tools={versions.length > 1 && <Choice node={node} />}>
      <div class="meta">
        {!isCurrent(node) && <span class="badge warn">Not current</span>}
        {shown.signature && <code>{shown.signature}</code>}
        {made && (
          <span>
            Version {made.number} by {made.writer}, <When at={made.at} />
          </span>
        )}
      </div>
      {reworded.map((field) => (
        <p key={field} class="meta">
          <span>{field}</span>
          <del>{against?.[field]}</del>
          <ins>{shown[field]}</ins>
        </p>
      ))}
      {shown.body || against?.body ? <Code text={shown.body} before={against?.body} /> : <p class="muted">Empty.</p>}
    </Part>
  );
}
