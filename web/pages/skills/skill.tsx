import { Pin, PinOff } from "lucide-preact";
import type { VNode } from "preact";
import { act, inTurn } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { useKeys } from "../../lib/keys.ts";
import { useQuery } from "../../lib/query.ts";
import { href, route } from "../../lib/route.ts";
import { isOwner } from "../../lib/session.ts";
import { TypeMark, When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { Loaded, PageHead } from "../../ui/states.tsx";
import { type Detail, KINDS, NodeList } from "./nodes.tsx";
import { Part } from "./part.tsx";
import { Runs } from "./runs.tsx";
import { Variables } from "./variables.tsx";
import { isCurrent, VersionList, Versions } from "./versions.tsx";

/** Not offered beside an earlier version, since it is the current one that it pins. */
function PinButton({ node }: { node: Detail }): VNode | null {
  const { pinned, entity } = node;
  const toggle =
    isOwner.value &&
    isCurrent(node) &&
    Boolean(node.shown.body || node.description) &&
    (() =>
      inTurn(() =>
        act(
          pinned ? "Unpinned" : "Pinned",
          pinned ? call("skillUnpin", { name: entity }) : call("skillPin", { name: entity, ifVersion: node.version }),
        ),
      ));
  useKeys({ p: toggle });
  if (!toggle) return null;
  return (
    <Button icon={pinned ? PinOff : Pin} hint="P" onClick={toggle}>
      {pinned ? "Unpin" : "Pin"}
    </Button>
  );
}

function Links({ links }: Pick<Detail, "links">): VNode {
  return (
    <>
      {(["contains", "within", "related"] as const).map((as) => {
        const title = { contains: "Contains", within: "Used by", related: "Related" }[as];
        const nodes = links.filter((link) => link.as === as).map(({ node }) => node);
        return (
          nodes.length > 0 && (
            <Part key={as} title={title}>
              <NodeList label={title} nodes={nodes} />
            </Part>
          )
        );
      })}
    </>
  );
}

function Node({ node }: { node: Detail }): VNode {
  const { kind } = node;
  const above = (
    <div class="meta">
      <TypeMark type={KINDS[kind].noun} />
      {node.pinned && <span class="badge good">Pinned: agents cannot change it</span>}
      <When at={node.updatedAt} />
      <a href={href("entity", { name: node.entity })}>Open as an entity</a>
    </div>
  );
  return (
    <>
      <PageHead title={node.name} lead={node.description} above={above}>
        <PinButton node={node} />
      </PageHead>
      {kind === "env" ? <Variables node={node} /> : <Versions node={node} />}
      {kind !== "env" && <VersionList node={node} />}
      <Links links={node.links} />
      {kind === "script" && (
        <Part title="Recent runs">
          <Runs script={node.id} />
        </Part>
      )}
    </>
  );
}

function Opened({ id }: { id: string }): VNode {
  const { params } = route.value;
  const [revision, against] = [params.version, params.against].map((number) => Number(number) || undefined);
  return <Loaded query={useQuery("skillNode", { id, revision, against })}>{(node) => <Node node={node} />}</Loaded>;
}

export function SkillPage(): VNode {
  const { id = "" } = route.value.params;
  return <Opened key={id} id={id} />;
}
