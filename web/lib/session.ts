import { computed, effect, signal } from "@preact/signals";
import { asFailure, endedBecause, Failure, request, token } from "./api.ts";
import { replace, routeOf } from "./route.ts";

const RETRY_MS = 2000;

interface Session {
  /** Of the token, or of the session that a sign-in link began. */
  id: string;
  user?: string;
  role: "reader" | "agent" | "owner";
  /** Absent if the token is for every project. */
  projects?: string[];
  /** The name of a member's private project. */
  privateProject?: string;
}

/** Null when signed out, and undefined until that is known. */
export const session = signal<Session | null | undefined>();
export const signInFailure = signal<Failure | undefined>();
/** Set while the server cannot say who is signed in. */
export const outage = signal<Failure | undefined>();
export const isOwner = computed(() => session.value?.role === "owner");
/** A token for some projects manages neither projects nor tokens, whatever its role. */
export const hasAllProjects = computed(() => !session.value?.projects);
export const canWrite = computed(() => session.value?.role !== "reader");

/** A project's name as this person reads it. */
export const projectLabel = (name: string): string => (name === session.value?.privateProject ? "me (private)" : name);

async function signIn(secret: string): Promise<void> {
  if (!/^[!-~]+$/.test(secret)) throw new Failure("invalid_input", "That is not a token.", "Copy it again, whole.");
  const found: Session = await (await request("GET", "session", undefined, secret)).json();
  session.value = found;
  token.value = secret;
  signInFailure.value = undefined;
  endedBecause.value = undefined;
}

export async function signOut(): Promise<void> {
  // The page forgets the token even if the server cannot be told.
  await request("DELETE", "session").catch(() => {});
  token.value = undefined;
  endedBecause.value = undefined;
}

/** Tries until the server answers for itself. */
async function patiently(attempt: () => Promise<unknown>): Promise<void> {
  for (;;) {
    const failure = await attempt().then(() => undefined, asFailure);
    outage.value = failure && (failure.mayPass || [429, 500].includes(failure.status)) ? failure : undefined;
    if (!failure) return;
    if (!outage.peek()) throw failure;
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

function refused(error: unknown): void {
  signInFailure.value = asFailure(error);
  session.value ??= null;
}

/** What follows the `#` of a sign-in link. */
const linkIn = (address: string): URLSearchParams => new URLSearchParams(address.split("#")[1]);

async function spend(code: string): Promise<void> {
  token.value = (await (await request("POST", "session", { code }, "")).json()).token;
}

/** Takes a token or a sign-in link. Opening the link instead might use another browser than the one that an app sent here. */
export function signInWith(pasted: string): Promise<void> {
  const code = linkIn(pasted).get("signin");
  return code ? spend(code) : signIn(pasted);
}

/** Trades the code of a sign-in link for a token, having taken it out of the address bar. */
async function followLink(event?: HashChangeEvent): Promise<void> {
  const link = linkIn(location.href);
  const code = link.get("signin");
  if (!code) return;
  const left = event && routeOf(new URL(event.oldURL).hash);
  if (left?.page === "consent") replace(left.page, left.params);
  else replace("inbox", { project: link.get("project") ?? undefined });
  // A spent link is no reason to stop someone who is signed in already.
  await patiently(() => spend(code)).catch((error) => token.value || refused(error));
}

export async function startSession(): Promise<void> {
  await followLink();
  addEventListener("hashchange", followLink);
  effect(() => {
    const secret = token.value;
    if (!secret) session.value = null;
    // A token that was dropped has its reason already.
    else
      patiently(async () => secret === token.peek() && signIn(secret)).catch((error) => token.peek() && refused(error));
  });
}
