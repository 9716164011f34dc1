/** Has the server check the `ias` blocks of Markdown, and do nothing else to such files. */

import type { DynamicFeature, StaticFeature } from "vscode-languageclient";

export const MARKDOWN_FILES = "**/*.{[mM][dD],markdown}";

// As the formatter or the outline of Markdown, we would compete with those who are.
const SERVED = ["didOpen", "didChange", "didClose", "diagnostic", "codeAction"];
const OPENING_FENCE = /(?:```|~~~)[ \t]*(?:ias|intentlang)\b/i;

/** The server decides what is a block. This only tells whether it is worth starting. */
export function mayHaveBlocks(markdown: string): boolean {
  return OPENING_FENCE.test(markdown);
}

/** Adds Markdown files to the documents of a feature, if it is one that they need. */
export function extendToMarkdown(feature: StaticFeature | DynamicFeature<unknown>): void {
  const method = "registrationType" in feature && feature.registrationType.method;
  if (SERVED.some((each) => method === `textDocument/${each}`)) {
    const initialize = feature.initialize.bind(feature);
    const markdown = { scheme: "file", pattern: MARKDOWN_FILES };
    feature.initialize = (capabilities, selector = []) =>
      initialize(capabilities, [...selector, markdown]);
  }
}
