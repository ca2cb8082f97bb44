import domino, { type Element } from "@mixmark-io/domino";
import type { DocumentText } from "../kinds.ts";
import { markdownOf } from "./markdown.ts";

const NOT_CONTENT =
  "script,style,template,noscript,iframe,object,embed,svg,canvas,video,audio,select,nav,title,[hidden],dialog:not([open])";
const HIDES =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?:px|pt|r?em|%)?\s*(?:[;!]|$))/i;
const SHOWS = /(?:^|[;\s])(?:display|visibility|opacity)\s*:/i;

/** What a reader of the page would see. Nothing that it links to is fetched, and no script is run. */
export function readHtml(html: string): DocumentText {
  const { title, body, documentElement } = domino.createDocument(html, true);
  for (const element of [...hiddenIn(documentElement), ...select(body, NOT_CONTENT)])
    if (element !== body) element.remove();
  return { text: markdownOf(body), title };
}

/** By the page's own styles, of which the last to speak of an element counts. Rules under `@media` do not. */
function hiddenIn(root: Element): Set<Element> {
  const hidden = new Set<Element>();
  function apply(elements: () => Element[], style: string): void {
    if (HIDES.test(style)) for (const element of elements()) hidden.add(element);
    else if (SHOWS.test(style)) for (const element of elements()) hidden.delete(element);
  }
  for (const sheet of select(root, 'style:not([media="print"])')) {
    const rules = sheet.textContent.replace(/\/\*.*?\*\/|@[^{};]*(?:;|\{(?:[^{}]|\{[^{}]*\})*\})/gs, "").split("}");
    for (const [selector = "", style = ""] of rules.map((rule) => rule.split("{")))
      apply(() => select(root, selector.trim()), style);
  }
  for (const element of select(root, "[style]")) apply(() => [element], element.getAttribute("style") ?? "");
  return hidden;
}

function select(root: Element, selector: string): Element[] {
  try {
    return Array.from(root.querySelectorAll(selector));
  } catch {
    // It is a selector that the parser does not know, such as a browser's own.
    return [];
  }
}
