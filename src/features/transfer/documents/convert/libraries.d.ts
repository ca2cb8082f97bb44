// These packages' own types need the browser's, which the program is compiled without. This is what is used of them.
declare module "@mixmark-io/domino" {
  export interface Element {
    nodeName: string;
    textContent: string;
    parentNode: Element | null;
    children: ArrayLike<Element>;
    getAttribute(name: string): string | null;
    querySelector(selector: string): Element | undefined;
    querySelectorAll(selector: string): ArrayLike<Element>;
    remove(): void;
  }
  const domino: {
    createDocument(html: string, force: true): { title: string; body: Element; documentElement: Element };
  };
  export default domino;
}

declare module "turndown" {
  import type { Element } from "@mixmark-io/domino";

  export default class Turndown {
    constructor(options: Record<string, unknown>);
    escape(text: string): string;
    addRule(name: string, rule: { filter: string[]; replacement(content: string, node: Element): string }): this;
    turndown(root: Element): string;
  }
}
