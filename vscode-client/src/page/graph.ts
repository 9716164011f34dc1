/** Draws who asks whom, and what the server says became of each in one run. */

import type { Fate, Graph, GraphEdge, GraphNode } from "../protocol";
import { MARKS, type RunPath, type SourceLink, STOPPED, type Tone, type Visit } from "../protocol";
import { h, svg } from "./dom";
import { arranger, type Box, curve, type Layout, NO_SIZE, type Route } from "./layout";

const FATES: Record<Fate, { tone: Tone; mark: string; words: string }> = {
  answered: { tone: "good", mark: MARKS.good, words: "answers" },
  degraded: { tone: "degraded", mark: MARKS.degraded, words: "degraded answer" },
  incomplete: { tone: "turn", mark: MARKS.turn, words: "incomplete" },
  failed: { tone: "bad", mark: MARKS.bad, words: "fails" },
  cancelled: { tone: "plain", mark: STOPPED, words: "cancelled" },
  skipped: { tone: "plain", mark: "", words: "skipped" },
};
// A step's arrow speaks for itself.
const VERBS: Partial<Record<string, string>> = { fallback: "fallback", delegate: "delegate" };
// A name wraps only where that makes the graph fit, and it is never cut.
const BOX_WIDTHS = [280, 180, 140];
// A layout takes long with many edges. So a large graph tries one width, and a larger one is cut.
const [MANY_EDGES, MOST_EDGES] = [30, 100];
// A graph that is too wide even so shrinks this far, and then scrolls.
const LEAST_ZOOM = 0.75;
const LABEL = { width: 48, height: 14 };

const keyOf = ({ via, start, end }: GraphEdge) => JSON.stringify([via, start, end]);

function summary({ fate, attempts, error }: Visit): string {
  const ending = error ?? FATES[fate].words;
  return attempts > 1 ? `${ending}, ${attempts.toLocaleString("en")} attempts` : ending;
}

function box({ id, name, agent, detail }: GraphNode, visit: Visit | undefined): HTMLElement {
  const isPipeline = id.startsWith("pipeline:");
  const fate = visit && FATES[visit.fate];
  const look = visit ? `${FATES[visit.fate].tone} ${visit.fate}` : isPipeline ? "plain" : "unused";
  return h(
    "button",
    { class: `node ${look}`, title: `${name} (${detail})` },
    h("b", {}, fate?.mark ? h("span", { class: "mark" }, fate.mark) : false, name),
    agent !== undefined && agent !== name && h("span", {}, agent),
    h("small", {}, visit ? summary(visit) : isPipeline ? detail : "not reached"),
  );
}

function arrow({ via }: GraphEdge, { points, label }: Route, isTaken: boolean): SVGElement {
  return svg(
    "g",
    { class: `edge ${via}${isTaken ? " taken" : ""}` },
    svg("path", { d: curve(points), "marker-end": "url(#head)" }),
    svg("text", { ...label }, VERBS[via]),
  );
}

function arrowHead(): SVGElement {
  const head = { id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
  return svg("marker", { ...head, ...size }, svg("path", { d: "M0,0 L8,4 L0,8 z" }));
}

function omission(count: number, what: string): HTMLElement | false {
  return (
    count > 0 && h("p", { class: "note" }, `${what} not drawn: ${count.toLocaleString("en")}.`)
  );
}

export function graph(
  { nodes, edges: allEdges, left_out }: Graph,
  run: RunPath,
  reveal: (source: SourceLink) => void,
): HTMLElement {
  const visits = new Map(run.visits.map((visit) => [visit.node, visit]));
  const taken = new Set(run.edges_taken.map(keyOf));
  const isTaken = (edge: GraphEdge) => taken.has(keyOf(edge));
  const edges =
    allEdges.length > MOST_EDGES
      ? allEdges.toSorted((a, b) => Number(isTaken(b)) - Number(isTaken(a))).slice(0, MOST_EDGES)
      : allEdges;
  const boxes = nodes.map((node, number) => {
    const element = box(node, visits.get(node.id));
    element.id = `node-${number}`;
    element.addEventListener("click", () => reveal(node.source));
    return { id: node.id, element };
  });
  const picture = svg("svg", { "aria-hidden": "true" });
  const canvas = h("div", {}, picture, ...boxes.map(({ element }) => element));
  const figure = h(
    "figure",
    { class: "graph" },
    h("div", { class: "scroller" }, canvas),
    omission(left_out, "Agents and steps"),
    omission(allEdges.length - edges.length, "Arrows"),
  );

  /** The boxes take their size from their text, so they are measured on the page. */
  function measure(widest: number): Box[] {
    for (const { element } of boxes) {
      element.style.maxWidth = `${widest}px`;
    }
    return boxes.map(({ id, element }) => ({
      id,
      width: Math.min(widest, element.offsetWidth + 1),
      height: element.offsetHeight,
    }));
  }

  const widths = edges.length > MANY_EDGES ? BOX_WIDTHS.slice(0, 1) : BOX_WIDTHS;
  const links = edges.map((edge) => ({ ...edge, label: VERBS[edge.via] ? LABEL : NO_SIZE }));
  let arrange: ((room: number) => Layout) | undefined;

  function place(room: number): void {
    arrange ??= arranger(widths.map(measure), links);
    const { width, height, places, routes } = arrange(room);
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    canvas.style.setProperty("zoom", String(Math.max(LEAST_ZOOM, Math.min(1, room / width))));
    places.forEach(({ x, y, width: maxWidth }, number) => {
      const style = { translate: `${x}px ${y}px`, maxWidth: `${maxWidth}px` };
      Object.assign(boxes[number]?.element.style ?? {}, style);
    });
    // The edges that were taken come last, so that they lie on top.
    const arrows = (areTaken: boolean) =>
      edges.flatMap((edge, number) => {
        const route = routes[number];
        return route && isTaken(edge) === areTaken ? arrow(edge, route, areTaken) : [];
      });
    picture.replaceChildren(arrowHead(), ...arrows(false), ...arrows(true));
  }

  // The ruler has the figure's width and no height, so placing the boxes never resizes it.
  const ruler = h("div");
  figure.prepend(ruler);
  const observer = new ResizeObserver(() => {
    if (!ruler.isConnected) {
      observer.disconnect();
    } else if (ruler.clientWidth > 0) {
      place(ruler.clientWidth);
    }
  });
  observer.observe(ruler);
  return figure;
}
