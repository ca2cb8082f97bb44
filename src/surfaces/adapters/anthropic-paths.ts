export const ROOT = "/memories";

/** Dots, slashes and NUL as percent escapes, also escaped twice or in overlong UTF-8. */
const ENCODED = /%(25)*(2e|2f|5c|00|c0|c1|u00)/i;

/** The one spelling of a path that the model gave. It throws for any that is, or could be read as, outside the root. */
export function memoryPath(given: unknown, field = "path"): string {
  if (typeof given !== "string") throw new Error(`${field} is missing. Give a path under ${ROOT}.`);
  const steps = given.normalize("NFC").split("/");
  const path = `/${steps.filter((step) => step !== "" && step !== ".").join("/")}`;
  const folded = given.normalize("NFKC");
  const isDoubtful = /[\\\p{Cc}]/u.test(folded) || ENCODED.test(folded) || /(^|\/)\s*\.\.\s*(\/|$)/.test(folded);
  if (!isDoubtful && given.startsWith("/") && `${path}/`.startsWith(`${ROOT}/`)) return path;
  throw new Error(
    `${JSON.stringify(given)} is not a plain path inside ${ROOT}. Write it as in ${ROOT}/notes.md, with no "..", backslash or escape.`,
  );
}

/** The folders between the root and a path. */
export function foldersAbove(path: string): string[] {
  const steps = path.split("/");
  return steps.slice(3).map((_, index) => steps.slice(0, index + 3).join("/"));
}
