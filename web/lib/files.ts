import { Failure } from "./api.ts";

const LARGEST_MB = 32;

/** A chosen file's text. `File.text` would turn what is not UTF-8 into other letters without a word. */
export async function textOf(file: File): Promise<string> {
  if (file.size > LARGEST_MB * 2 ** 20) {
    throw new Failure("too_large", `A text is limited to ${LARGEST_MB} MB here.`, "Import a larger file in Settings.");
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  if (new TextDecoder(encoding).decode(bytes.subarray(0, 4096)).match(/^%PDF|\0/)) {
    throw new Failure("not_text", `${file.name} is not a text file.`, "Save it as text, or import it in Settings.");
  }
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("not_text", `${file.name} is not UTF-8 text.`, "Save it as UTF-8, and choose it again.");
  }
}
