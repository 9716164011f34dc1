import { type EventReport, MARKS, STOPPED } from "../protocol";
import { h } from "./dom";
import { chartOf, type Jump, type Lane, type Shape, ticks } from "./lanes";
import { duration, split } from "./words";

const POINTS: Partial<Record<Shape["kind"], string>> = { breaker: "⊘", remedy: "◆" };
// In the legend's order: the classes of a sample, its text and its meaning.
const LEGEND = [
  ["attempt", "", "attempt"],
  ["call good", MARKS.good, "call answers"],
  ["respond good", MARKS.good, "responds without a model"],
  ["respond degraded", MARKS.degraded, "stop-gap response"],
  ["attempt degraded", MARKS.degraded, "degraded answer"],
  ["call bad", MARKS.bad, "call fails"],
  ["call turn", MARKS.turn, "call stalls"],
  ["call stopped", STOPPED, "call cancelled"],
  ["wait", "", "wait"],
  ["recovery", "", "recovery"],
  ["remedy", POINTS.remedy, "remedy"],
  ["breaker", POINTS.breaker, "breaker"],
  ["delegate", "", "hand-over"],
  ["fallback", "", "fallback"],
] as const;

/** The mark of a `respond` stands for an attempt that takes no time. */
function visible(shapes: Shape[]): Shape[] {
  return shapes.filter(
    ({ kind, from, until }, number) =>
      kind !== "attempt" || until > from || shapes[number + 1]?.kind !== "respond",
  );
}

/** A picture of the trace, which holds the same for keyboards and screen readers. */
export function timeline(events: EventReport[], pick: (event: number) => void): HTMLElement {
  const { lanes, jumps, start, end } = chartOf(events);
  const share = (ms: number) => `${(100 * ms) / (end - start || 1)}%`;
  const place = (at: number) => share(at - start);
  const explained = (event: number) => ({
    title: `${duration(events[event]?.at_ms ?? 0)}: ${events[event]?.reason ?? ""}`,
    onclick: () => pick(event),
  });

  function label({ kind, from, until, tone, event }: Shape): string {
    const { error, target = "" } = events[event] ?? {};
    if (kind === "call") {
      const [hit, name] = split(target);
      const [sign, what] = error === "interrupted" ? [STOPPED, "cancelled"] : [MARKS[tone], error];
      return `${sign} ${what ?? (hit === "compaction" ? hit : name)}`;
    }
    if (kind === "skipped") {
      return kind;
    }
    if (kind === "respond") {
      return MARKS[tone];
    }
    return kind === "wait" ? duration(until - from) : (POINTS[kind] ?? "");
  }

  function drawShape(shape: Shape): HTMLElement {
    const style = { left: place(shape.from), width: share(shape.until - shape.from) };
    const isStopped = events[shape.event]?.error === "interrupted";
    const look = `shape ${shape.kind} ${isStopped ? "stopped" : shape.tone}`;
    return h("div", { class: look, style, ...explained(shape.event) }, h("span", {}, label(shape)));
  }

  function drawJump({ kind, at, fromLane, toLane, event }: Jump): HTMLElement {
    const style = {
      left: place(at),
      top: `calc(${Math.min(fromLane, toLane) + 1} * var(--lane) - var(--bar) / 2)`,
      height: `calc(${Math.abs(toLane - fromLane)} * var(--lane))`,
    };
    const look = `jump ${kind} ${toLane > fromLane ? "down" : "up"}`;
    return h("div", { class: look, style, ...explained(event) });
  }

  const drawName = ({ agent, step }: Lane) =>
    h(
      "div",
      { title: agent },
      step !== undefined && step !== agent && h("small", {}, step),
      h("span", {}, agent),
    );
  const plot = h(
    "div",
    { class: "plot" },
    ...ticks(start, end).map((at) =>
      h("div", { class: "tick", style: { left: place(at) } }, h("span", {}, duration(at))),
    ),
    ...lanes.map(({ shapes }) => h("div", { class: "lane" }, ...visible(shapes).map(drawShape))),
    ...jumps.map(drawJump),
  );
  const legend = LEGEND.filter(([look]) => plot.querySelector(`.${look.replace(" ", ".")}`)).map(
    ([look, text, meaning]) => h("span", {}, h("i", { class: look }, text), meaning),
  );
  const summary = `A timeline from ${duration(start)} to ${duration(end)}. The trace below tells the same in words.`;
  return h(
    "figure",
    { class: "timeline-room", role: "img", "aria-label": summary },
    h("div", { class: "timeline" }, h("div", { class: "names" }, ...lanes.map(drawName)), plot),
    h("figcaption", { class: "legend" }, ...legend),
  );
}
