import { readFileSync } from "node:fs";

/** A live process's peak resident memory. Only Linux tells; elsewhere this is NaN. */
export function peakMegabytes(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const [, kibibytes] = readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmHWM:\s*(\d+)/m);
  return (kibibytes * 1024) / 1e6;
}

/** A live process's proportional set size, in which memory that processes share is divided among them. */
export function proportionalMegabytes(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const [, kibibytes] = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss:\s*(\d+)/m);
  return (kibibytes * 1024) / 1e6;
}

export function residentMegabytes(pid) {
  if (process.platform !== "linux") return Number.NaN;
  return (readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmRSS:\s*(\d+)/m)[1] * 1024) / 1e6;
}
