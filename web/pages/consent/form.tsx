import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { asFailure, type Failure, request } from "../../lib/api.ts";
import { signOut } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Choice } from "../../ui/choice.tsx";
import { Problem } from "../../ui/states.tsx";

const ROLES = {
  reader: ["Reader", "It can search and read."],
  agent: ["Agent", "It can also write, under each project’s policy. Its writes can be undone."],
} as const;
type Role = keyof typeof ROLES;

/** Who asks, and the most that this person may give. */
export interface Offer {
  client: { name: string; site?: string };
  redirectUri: string;
  user?: string;
  roles: Role[];
  projects: string[];
  allProjects: boolean;
  me: boolean;
}

function Asker({ client, redirectUri }: Offer): VNode {
  // `URL` gives a host in ASCII, so that letters from another script cannot pass for a known one.
  const { host, protocol } = new URL(redirectUri);
  return (
    <div class="card padded stack">
      <dl class="asker">
        <dt>Calls itself</dt>
        <dd>{client.name}</dd>
        {client.site && (
          <>
            <dt>Published by</dt>
            <dd>{client.site}</dd>
          </>
        )}
        <dt>Access goes to</dt>
        <dd>
          <strong>{host}</strong>
          {protocol === "http:" && <div class="muted">A program on this device</div>}
        </dd>
      </dl>
      <p class="muted">An app can take any name. Approve only if you began this just now, and know that address.</p>
    </div>
  );
}

export function ConsentForm({ offer, address }: { offer: Offer; address: string }): VNode {
  const onlyOne = offer.projects.length + Number(offer.me) === 1;
  const [role, setRole] = useState<Role>("reader");
  const [projects, setProjects] = useState(onlyOne ? offer.projects : []);
  const [me, setMe] = useState(onlyOne && offer.me);
  const [all, setAll] = useState(false);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  const chosen = all || me || projects.length > 0;

  async function answer(decision: object): Promise<void> {
    setBusy(true);
    try {
      const { redirect } = await (await request("POST", address, decision)).json();
      // Going back must not lead to a request that has been answered.
      location.replace(redirect);
    } catch (error) {
      setFailure(asFailure(error));
      setBusy(false);
    }
  }

  return (
    <div class="stack consent-form">
      <Asker {...offer} />
      <fieldset>
        <legend class="eyebrow">Projects that it may use</legend>
        <div class="card">
          {offer.me && <Choice type="checkbox" name="me" title="Your private project" checked={me} onChange={setMe} />}
          {offer.projects.map((name) => (
            <Choice
              key={name}
              type="checkbox"
              name="project"
              title={name}
              checked={all || projects.includes(name)}
              disabled={all}
              onChange={(on) => setProjects(on ? [...projects, name] : projects.filter((other) => other !== name))}
            />
          ))}
          {offer.allProjects && (
            <Choice type="checkbox" name="all" title="All projects" checked={all} onChange={setAll}>
              Also those made later, but no member’s private one.
            </Choice>
          )}
        </div>
      </fieldset>
      <fieldset>
        <legend class="eyebrow">Its role</legend>
        <div class="card">
          {offer.roles.map((name) => (
            <Choice
              key={name}
              type="radio"
              name="role"
              title={ROLES[name][0]}
              checked={name === role}
              onChange={() => setRole(name)}
            >
              {ROLES[name][1]}
            </Choice>
          ))}
        </div>
      </fieldset>
      {failure && <Problem failure={failure} />}
      <div class="decision">
        <Button disabled={busy} onClick={() => answer({ approve: false })}>
          Deny
        </Button>
        <Button
          tone="primary"
          disabled={busy || !chosen}
          onClick={() => answer({ approve: true, role, projects: all ? "all" : projects, me })}
        >
          Approve
        </Button>
      </div>
      <footer class="muted">
        <p>{chosen ? "You can revoke this at any time, under Settings." : "To approve, choose a project."}</p>
        <div class="row">
          Signed in as {offer.user}
          <Button tone="quiet" onClick={signOut}>
            Sign out
          </Button>
        </div>
      </footer>
    </div>
  );
}
