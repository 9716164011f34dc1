/** The search for a strategy, and its candidates. */

import type { FromPage, Search } from "../messages";
import { type Child, h, link, mark, sentence } from "./dom";
import { drawParts, type Host } from "./parts";

type Post = (message: FromPage) => void;

const PRIORITIES = { changes: "fewest changes", cost: "lowest cost", p95: "lowest p95" };

const priority = h(
  "select",
  { id: "minimize", "aria-label": "What a strategy should have" },
  ...Object.entries(PRIORITIES).map(([value, text]) => h("option", { value }, text)),
);

export function search(state: Search, post: Post, host: Host): Child[] {
  const { isRunning, parts = [], problem, applied } = state;
  const onclick = () => post({ type: "findStrategy", minimize: priority.value });
  const find = h("button", { id: "find", class: "secondary", onclick }, "Find a strategy");
  const stop = link("stop-search", "Stop", () => post({ type: "stopSearch" }));
  return [
    applied !== undefined &&
      h(
        "p",
        { class: "applied good", role: "status" },
        mark("good"),
        `Applied ${applied}. `,
        link("undo", "Undo", () => post({ type: "undo" })),
      ),
    isRunning
      ? h("div", { class: "progress" }, h("progress"), "Trying strategies…", stop)
      : h("div", { class: "find" }, find, priority),
    problem !== undefined &&
      h("p", { class: "bad" }, mark("bad"), ...sentence(problem, host.drawName)),
    // The verdict is read first, and the page's footer already has the footnote.
    ...drawParts(
      parts.filter(({ type }) => type === "verdict"),
      host,
    ),
    ...drawParts(
      parts.filter(({ type }) => type !== "verdict" && type !== "footnote"),
      host,
    ),
  ];
}
