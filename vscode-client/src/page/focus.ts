/** Keeps the keyboard's place while the page is drawn again. */

const CONTROLS = ":is(button, input, select, summary):not(:disabled)";

/** What is to get the keyboard when the user comes back from another editor. */
let awaited: HTMLElement | null = null;

window.addEventListener("focus", () => {
  if (document.activeElement === document.body) {
    awaited?.focus({ preventScroll: true });
  }
  awaited = null;
});

/** Gives the keyboard to an element, but never takes it from another editor. */
export function focus(element: HTMLElement | null): void {
  if (document.hasFocus()) {
    element?.focus({ preventScroll: true });
  } else {
    awaited = element;
  }
}

/**
 * Runs `replace`, which replaces what `parent` holds. The element with the same id gets the
 * keyboard back, with what was being typed. If there is none, the parent's first control gets it.
 */
export function keepingFocus(parent: HTMLElement, replace: () => void): void {
  const before = awaited ?? document.activeElement;
  if (!before || !parent.contains(before)) {
    replace();
    return;
  }
  const isTyping = before instanceof HTMLInputElement && document.hasFocus();
  const typed = isTyping && ([before.value, before.selectionStart, before.selectionEnd] as const);
  replace();
  const same = before === parent ? null : document.getElementById(before.id);
  if (typed && same instanceof HTMLInputElement) {
    same.value = typed[0];
    same.setSelectionRange(typed[1], typed[2]);
  }
  focus(same ?? parent.querySelector(CONTROLS) ?? asPlaceholder(parent));
}

/** An element without a control holds the keyboard itself, until it has one again. */
function asPlaceholder(parent: HTMLElement): HTMLElement {
  parent.tabIndex = -1;
  parent.addEventListener("blur", () => parent.removeAttribute("tabindex"), { once: true });
  return parent;
}
