// From 1.8 on, unpdf is made for Node 22.
import { getDocumentProxy } from "unpdf";
import { Unreadable } from "../../../../base/unreadable.ts";
import type { DocumentText } from "../kinds.ts";
import { readHtml } from "./html.ts";
import { markdownByLayout, type Piece } from "./pdf-layout.ts";
import { htmlByTags, type Tag } from "./pdf-tags.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** What programs put in place of a title. */
const NO_TITLE = /^(?:untitled|about:blank|Microsoft Word - .*|\S+\.(?:docx?|pdf|html?|dvi|tex|odt))?$/i;
const MOST_NAMED = 10;

export async function readPdf(bytes: Uint8Array): Promise<DocumentText> {
  const options = {
    verbosity: 0,
    isEvalSupported: false,
    stopAtErrors: true,
    useSystemFonts: false,
    useWorkerFetch: false,
  };
  const pdf = await getDocumentProxy(bytes, options).catch((error: Error) => {
    throw error.name === "PasswordException"
      ? new Unreadable("it is encrypted; save a copy without the password")
      : error;
  });
  try {
    const pages: Page[] = [];
    for (let number = 1; number <= pdf.numPages; number++)
      pages.push(await pageOf(pdf, number).catch((error: unknown) => ({ pieces: [], tags: null, error })));
    const empty = pages.flatMap(({ pieces }, at) => (pieces.some(({ text }) => text.trim()) ? [] : [at + 1]));
    if (empty.length === pages.length)
      throw (
        pages.find(({ error }) => error)?.error ??
        new Unreadable("it has no text, as with a scan; run it through OCR first")
      );
    const html = htmlByTags(pages);
    const title = String(((await pdf.getMetadata()).info as { Title?: unknown }).Title ?? "");
    const named = empty.slice(0, MOST_NAMED).join(", ") + (empty.length > MOST_NAMED ? " and more" : "");
    return {
      text: html === undefined ? markdownByLayout(pages.map(({ pieces }) => pieces)) : readHtml(html).text,
      title: NO_TITLE.test(title) ? undefined : title,
      missing: named
        ? `there is no text on ${empty.length > 1 ? "pages" : "page"} ${named} (scanned, blank or damaged), so only the rest is stored`
        : undefined,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

interface Page {
  pieces: Piece[];
  tags: Tag | null;
  error?: unknown;
}

async function pageOf(pdf: Pdf, number: number): Promise<Page> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent({ includeMarkedContent: true });
  const view = page.getViewport({ scale: 1 });
  const pieces: Piece[] = [];
  const marks: (string | undefined)[] = [];
  for (const item of items) {
    if ("str" in item) {
      const [, , skew, height, left, bottom] = item.transform;
      const [x, y] = view.convertToViewportPoint(left, bottom);
      if (item.str)
        pieces.push({ text: item.str, x, y, width: item.width, size: Math.hypot(skew, height), mark: marks.at(-1) });
    } else if (item.type === "endMarkedContent") marks.pop();
    else marks.push(item.id || marks.at(-1));
  }
  const tags: Tag | null = await page.getStructTree().catch(() => null);
  page.cleanup();
  return { pieces, tags };
}
