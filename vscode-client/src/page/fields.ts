/** Controls that each edit one key of a record. An empty one leaves its key out. */

import type { Value } from "../commands";
import { isShare, parseValue } from "../objective";
import { h } from "./dom";

export interface Field {
  key: string;
  label: string;
  /** What applies while it is empty. */
  hint?: string;
  isNumber?: boolean;
}

export class Fields {
  constructor(
    private readonly prefix: string,
    private readonly values: Record<string, unknown>,
    private readonly changed: (key: string) => void,
  ) {}

  text({ key, label, hint, isNumber }: Field): HTMLElement {
    const input = h("input", {
      id: this.prefix + key,
      value: this.spelt(key),
      placeholder: hint,
      spellcheck: "false",
    });
    input.addEventListener("input", () => {
      // What is no number stays text, and the server says what is wrong with it.
      this.set(key, isNumber ? parseValue(key, input.value) : input.value);
    });
    if (isShare(key)) {
      // `0.5` could be meant as 0.5%, so the field shows how it was read.
      input.addEventListener("change", () => (input.value = this.spelt(key)));
    }
    return h("label", { class: `text ${key}` }, h("span", {}, label), input);
  }

  /** With a `hint`, it can be empty. */
  choice({ key, label, hint }: Field, names: string[]): HTMLElement {
    const current = String(this.get(key) ?? "");
    const offered = new Set([
      ...(hint === undefined ? [] : [""]),
      ...names,
      ...(current ? [current] : []),
    ]);
    const options = [...offered].map((value) =>
      h("option", { value, selected: value === current }, value || hint),
    );
    const select = h("select", { id: this.prefix + key }, ...options);
    select.addEventListener("change", () => this.set(key, select.value));
    return h("label", { class: "choice" }, h("span", {}, label), select);
  }

  private spelt(key: string): string {
    const held = this.get(key);
    return typeof held === "number" && isShare(key) && held <= 1
      ? `${Number((held * 100).toPrecision(15))}%`
      : String(held ?? "");
  }

  // A key may be an agent's name, such as `constructor` or `__proto__`.
  private get(key: string): Value | undefined {
    return Object.hasOwn(this.values, key) ? (this.values[key] as Value) : undefined;
  }

  private set(key: string, value: Value): void {
    Reflect.deleteProperty(this.values, key);
    if (value !== "") {
      Object.defineProperty(this.values, key, {
        value,
        enumerable: true,
        configurable: true,
        writable: true,
      });
    }
    this.changed(key);
  }
}
