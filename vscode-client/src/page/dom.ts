/** Builds elements. Strings only ever become text nodes, so no name can turn into markup. */

import { MARKS, type Tone } from "../protocol";
import { keepingFocus } from "./focus";

export type Child = Node | string | false | undefined;
type Listener = (event: Event) => void;
export interface Attributes {
  /** Set through the object model, since the content security policy forbids the attribute. */
  style?: Record<string, string>;
  [name: string]: string | number | boolean | Listener | Record<string, string> | undefined;
}

function fill<E extends HTMLElement | SVGElement>(
  element: E,
  attributes: Attributes,
  children: Child[],
): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.replace(/^on/, ""), value);
    } else if (typeof value === "object") {
      Object.assign(element.style, value);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function code(name: string): HTMLElement {
  return h("code", {}, name);
}

/** The server writes attributes and keys between backticks. `drawName` draws each of those. */
export function sentence(text: string, drawName: (name: string) => Child = code): Child[] {
  return text
    .split(/("[^"]*"|`[^`]*`)/)
    .map((part) => (/^`.*`$/.test(part) ? drawName(part.slice(1, -1)) : part));
}

export function section(heading: string, ...content: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, heading), ...content);
}

export function mark(tone: Tone): HTMLElement {
  return h("span", { class: "mark" }, MARKS[tone]);
}

export function link(id: string, text: string, onclick: () => void): HTMLElement {
  return h("button", { id, class: "link", onclick }, text);
}

export function redraw(parent: HTMLElement, ...children: Child[]): void {
  keepingFocus(parent, () => {
    parent.replaceChildren();
    fill(parent, {}, children);
  });
}
