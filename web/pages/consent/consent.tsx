import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Failure, request } from "../../lib/api.ts";
import { useLoad } from "../../lib/query.ts";
import { route } from "../../lib/route.ts";
import { session } from "../../lib/session.ts";
import { SignIn } from "../../shell/sign-in.tsx";
import { Loaded, Problem, Stones } from "../../ui/states.tsx";
import { ConsentForm, type Offer } from "./form.tsx";

function Frame({ title, children }: { title: string; children: ComponentChildren }): VNode {
  useEffect(() => {
    document.title = `${title} · Cairn`;
  }, [title]);
  return (
    <main class="sign-in consent">
      <Stones />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

function Unusable({ failure, retry }: { failure: Failure; retry(): void }): VNode {
  // A server with no public URL has no such route, and says so only to those who are signed in.
  const off = ["unknown_route", "unauthenticated"].includes(failure.code);
  const faulty = failure.code.startsWith("invalid_");
  return (
    <Frame title="This request cannot be used">
      <p class="lead">Nothing was shared. Go back to the app that sent you here, and connect again.</p>
      {off && <p class="muted">This server takes no connectors. Its owner turns them on with --public-url.</p>}
      {faulty && <p class="muted">The reason, for the app’s maker: {failure.message}</p>}
      {!off && !faulty && <Problem failure={failure} retry={retry} />}
    </Frame>
  );
}

function Asking({ query }: { query: string }): VNode {
  const address = `oauth/consent?${query}`;
  const offer = useLoad<Offer>(address, async () => (await request("GET", address)).json());
  return (
    <Frame title="Connect an app to your memory?">
      <Loaded query={offer}>{(given) => <ConsentForm offer={given} address={address} />}</Loaded>
    </Frame>
  );
}

function Request({ query }: { query: string }): VNode {
  const checked = useLoad(query, () => request("GET", `oauth/request?${query}`));
  if (checked.failure) return <Unusable failure={checked.failure} retry={checked.refresh} />;
  if (checked.loading) return <main />;
  if (!session.value) return <SignIn lead="An app asks to use your memory. Sign in to see which, and to decide." />;
  return <Asking key={JSON.stringify(session.value)} query={query} />;
}

/** The client's request stays in the address, so it outlasts signing in. Another request, or person, starts afresh. */
export function ConsentPage(): VNode {
  const query = String(new URLSearchParams(route.value.params as Record<string, string>));
  return <Request key={query} query={query} />;
}
