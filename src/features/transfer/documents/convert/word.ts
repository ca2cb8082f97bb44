import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import mammoth from "mammoth";
import { Unreadable } from "../../../../base/unreadable.ts";
import type { DocumentText } from "../kinds.ts";
import { readHtml } from "./html.ts";

const MOST_MB = 64;
/** How a Word 97 file begins, and also the container of an encrypted one. */
const COMPOUND_FILE = "d0cf11e0";
const VANISH = /<w:vanish(?: w:val="(?:1|true|on)")?\s*\/>/;

export async function readWord(bytes: Uint8Array): Promise<DocumentText> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString("hex", 0, 4) === COMPOUND_FILE || file.toString("latin1", 0, 5) === "{\\rtf") {
    throw new Unreadable(
      file.includes("EncryptedPackage", 0, "utf16le")
        ? "it is encrypted; save a copy without the password"
        : "it is in Word's old .doc format; save it as .docx",
    );
  }
  const parts = partsOf(bytes);
  const shown = Object.entries(parts).map(([name, xml]) => [name, strToU8(withoutHiddenRuns(xml))]);
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(Object.fromEntries(shown), { level: 0 })) },
    {
      styleMap: [
        ...hiddenStyles(parts["word/styles.xml"] ?? ""),
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Source Code'] => pre:separator('\\n')",
      ],
      includeEmbeddedStyleMap: false,
      externalFileAccess: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  const title = /<dc:title>([^<]*)/.exec(parts["docProps/core.xml"] ?? "")?.[1] ?? "";
  return readHtml(`<title>${title}</title>${value.replace(/<a href="#(?:foot|end)note-ref-\d+">↑<\/a>/g, "")}`);
}

/** Pictures stay packed. No part is unpacked past the size that it declares. */
function partsOf(bytes: Uint8Array): Record<string, string> {
  let total = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/i.test(name)) return false;
      total += originalSize;
      if (total > MOST_MB * 2 ** 20)
        throw new Unreadable(`it unpacks to more than the limit of ${MOST_MB} MB; split it`);
      return true;
    },
  });
  return Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, strFromU8(part)]));
}

/** Mammoth does not know of hidden text. The runs themselves stay, since they may begin or end a field. */
function withoutHiddenRuns(xml: string): string {
  if (!VANISH.test(xml)) return xml;
  return xml.replace(/<w:r[ >].*?<\/w:r>/gs, (run) =>
    VANISH.test(run) ? run.replace(/(<w:t(?: [^>]*)?>)[^<]*/g, "$1") : run,
  );
}

function hiddenStyles(xml: string): string[] {
  return [...xml.matchAll(/<w:style [^>]*w:styleId="([a-z][\w-]*)".*?<\/w:style>/gis)]
    .filter(([style]) => VANISH.test(style))
    .flatMap(([, id]) => [`p.${id} => !`, `r.${id} => !`]);
}
