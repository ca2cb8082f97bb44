import { CairnError } from "./errors.ts";

export const LIMITS = {
  name: { most: 1024, label: "1 KB a name", fix: "Use a short name, and put the rest in a fact." },
  fact: { most: 2 ** 20, label: "1 MB a fact", fix: "Split it, or store it as a source with ingest." },
  quote: { most: 8192, label: "8 KB a quote", fix: "Quote only the words that support the fact." },
  metadata: {
    most: 2 ** 14,
    label: "16 KB of metadata",
    fix: "Keep labels and ids in it, and put long text in a fact or source.",
  },
  query: { most: 2 ** 16, label: "64 KB a query", fix: "Search with the words that matter most." },
  items: { most: 10_000, label: "10,000 items a call", fix: "Send several calls, or use `cairn import`." },
  nestedItems: { most: 100_000, label: "100,000 items in all the lists of a call", fix: "Send several calls." },
  request: { most: 32 * 2 ** 20, label: "32 MB a request", fix: "Send several calls, or use `cairn import`." },
  file: {
    most: 256 * 2 ** 20,
    label: "256 MB a text file",
    fix: "Split it, as `split -C 200M FILE` does, and give each part in turn.",
  },
  upload: {
    most: 8 * 2 ** 30,
    label: "8 GB of files sent to a server",
    fix: "Import it in parts, or on the server's machine.",
  },
  depth: { most: 64, label: "64 levels of JSON", fix: "Flatten the input." },
} as const;

export type Limit = keyof typeof LIMITS;

export function overLimit(limit: Limit, what: string): CairnError {
  const { most, label, fix } = LIMITS[limit];
  return new CairnError("limit_exceeded", {
    kind: "too_large",
    message: `Nothing was done: ${what} is over the limit of ${label}.`,
    fix,
    details: { limit, most },
  });
}

export function checkSize(limit: Limit, text: string, what: string): void {
  if (Buffer.byteLength(text) > LIMITS[limit].most) throw overLimit(limit, what);
}
