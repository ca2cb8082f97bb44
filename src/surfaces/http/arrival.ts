// How long a request may take to arrive. Node has one limit for a whole server, so that is the longer of these.
import type { IncomingMessage } from "node:http";

export const ARRIVAL_MS = 300e3;
/** For a large import from a laptop. */
export const UPLOAD_MS = 3600e3;

const deadlines = new WeakMap<IncomingMessage, NodeJS.Timeout>();

export function limitArrival(request: IncomingMessage): void {
  deadlines.set(request, setTimeout(() => request.complete || request.socket.destroy(), ARRIVAL_MS).unref());
  request.once("close", () => liftArrivalLimit(request));
}

/** Leaves it `UPLOAD_MS`. */
export const liftArrivalLimit = (request: IncomingMessage): void => clearTimeout(deadlines.get(request));
