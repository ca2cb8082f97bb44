import { batch, signal } from "@preact/signals";
import { asFailure, call, type Failure, type Result } from "./api.ts";

const POLL_MS = 1500;

/** Rises whenever the open project changes. */
export const revision = signal(0);
/** Rises with this page's own writes, which are shown even while other updates are held back. */
export const ownWrites = signal(0);
export const pulse = signal<Result<"pulse"> | undefined>();
export const pulseFailure = signal<Failure | undefined>();

/** Answers can overtake each other. One is used unless a later question was answered first. */
let asked = 0;
let answered = 0;

/** A load has failed for a passing reason, so the next pulse that is answered has the page load again. */
let isOwed = false;
export function missed(): void {
  isOwed = true;
}

async function beat(own: boolean): Promise<void> {
  const turn = ++asked;
  const outcome = await call("pulse", {}).then(
    (found) => ({ found, failure: undefined }),
    (error) => ({ found: pulse.peek(), failure: asFailure(error) }),
  );
  batch(() => {
    if (own) ownWrites.value++;
    if (turn < answered) return;
    answered = turn;
    const known = pulse.peek();
    const moved = known?.pulse !== outcome.found?.pulse;
    const recovered = (pulseFailure.peek() || isOwed) && !outcome.failure;
    if (recovered) isOwed = false;
    if ((known && moved) || recovered) revision.value++;
    if (moved) pulse.value = outcome.found;
    pulseFailure.value = outcome.failure;
  });
}

export const wrote = (): Promise<void> => beat(true);

/** Polls the open project while the page is in view. Returns the way to stop. */
export function watch(): () => void {
  let waiting = false;
  async function poll(): Promise<void> {
    if (waiting || (document.hidden && pulse.peek())) return;
    waiting = true;
    await beat(false);
    waiting = false;
  }
  pulse.value = undefined;
  pulseFailure.value = undefined;
  poll();
  const timer = setInterval(poll, POLL_MS);
  document.addEventListener("visibilitychange", poll);
  return () => {
    answered = ++asked;
    clearInterval(timer);
    document.removeEventListener("visibilitychange", poll);
  };
}
