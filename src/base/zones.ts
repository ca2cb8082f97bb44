import { existsSync, realpathSync } from "node:fs";

export const DAY = 86_400_000;

const formats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone's clocks are ahead of UTC at an instant. */
export function offsetAt(ms: number, timeZone: string): number {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(key, format);
  const [, sign = "+", hours = 0, minutes = 0, seconds = 0] =
    /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(format.format(ms)) ?? [];
  return (sign === "+" ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

export function isZone(name: string): boolean {
  try {
    return Number.isFinite(offsetAt(0, name));
  } catch {
    return false;
  }
}

/** When the zone's clocks show `wall`. A repeated time is the first; a skipped one moves on as the clocks did. */
export function instantOf(wall: number, timeZone: string): number {
  const [before, after] = [offsetAt(wall - DAY, timeZone), offsetAt(wall + DAY, timeZone)];
  const fits = (offset: number): boolean => offsetAt(wall - offset, timeZone) === offset;
  return wall - (before === after || fits(before) || !fits(after) ? before : after);
}

let local: { variable?: string; zone: string } | undefined;

/** This process's time zone. Asking takes a while, so the answer is kept until `TZ` changes. */
export function localZone(): string {
  if (!local || local.variable !== process.env.TZ)
    local = { variable: process.env.TZ, zone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC" };
  return local.zone;
}

/** A name for the same. Intl takes 20 ms to start, which a hook would feel, so the system's own name comes first. */
export function zoneToTell(): string {
  const link = "/etc/localtime";
  const set = process.env.TZ ?? (existsSync(link) ? realpathSync(link) : "");
  return /(?:^|zoneinfo[^/]*\/)(UTC|[A-Z]\w+\/[\w/+-]+)$/.exec(set)?.[1] ?? localZone();
}
