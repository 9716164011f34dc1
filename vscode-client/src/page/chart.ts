/** Draws a chart's plots. Each row of its table is a column of theirs, and that one's tooltip. */

import { type Chart, MARKS, type Period, type Plot, type Series, type Table } from "../protocol";
import { type Child, h } from "./dom";
import type { Host } from "./parts";
import { SHOW_ONE } from "./words";

// More columns than this leave no room for a count above each.
const MOST_COUNTED = 16;

export function chart(part: Chart, host: Host): HTMLElement {
  const { table, plots, periods = [] } = part;
  const keys = periods.map(({ text }) => h("span", {}, h("i", { class: "period" }), text));
  return h(
    "div",
    { class: table.name },
    ...plots.map((each) => plot(each, part, host)),
    keys.length > 0 && h("p", { class: "legend periods" }, ...keys),
  );
}

/** A bar of text would only repeat the plot. */
function tooltipsOf({ columns, rows }: Table): string[] {
  return rows.map(({ cells }) =>
    columns
      .flatMap(({ title, kind }, n) => {
        const text = cells[n]?.text;
        return kind === "text_bar" || !text ? [] : `${title}: ${text}`;
      })
      .join("\n"),
  );
}

function plot(
  { title, scale, series }: Plot,
  { table, labels, periods = [] }: Chart,
  host: Host,
): HTMLElement {
  const tooltips = tooltipsOf(table);
  const totals = labels.map((_, n) =>
    series.reduce((sum, { counts }) => sum + (counts[n] ?? 0), 0),
  );
  const isCounted = labels.length <= MOST_COUNTED;
  const percentPerCount = (isCounted ? 85 : 100) / Math.max(1, ...totals);

  function band({ name, tone, counts, actions }: Series, number: number): Child {
    const [count = 0, action] = [counts[number], actions?.[number]];
    const look = { class: `call ${tone}`, style: { height: `${count * percentPerCount}%` } };
    if (!action) {
      return count > 0 && h("div", look);
    }
    const when = table.rows[number]?.cells[0]?.text ?? "";
    const words = `${count.toLocaleString("en")} ${name}, ${when}. ${SHOW_ONE}`;
    const id = `${table.name}-${name}-${number}`;
    return h("button", {
      ...look,
      id,
      title: words,
      "aria-label": words,
      onclick: () => host.act(action),
    });
  }

  const columns = totals.map((total, number) => {
    const [tooltip, label] = [tooltips[number], labels[number]];
    return h(
      "li",
      { title: tooltip, "aria-label": tooltip },
      isCounted && total > 0 && h("small", {}, total.toLocaleString("en", { notation: "compact" })),
      ...series.toReversed().map((each) => band(each, number)),
      label ? h("span", {}, label) : false,
    );
  });
  const keys = series.map(({ name, tone }) =>
    h("span", {}, h("i", { class: `call ${tone}` }, MARKS[tone]), name),
  );
  return h(
    "figure",
    { class: "chart" },
    h(
      "figcaption",
      { class: "legend" },
      h("span", { class: "scale" }, h("b", {}, title), scale),
      ...keys,
    ),
    h(
      "div",
      { class: "axis" },
      h("ol", { class: `columns${isCounted ? "" : " dense"}`, "aria-label": title }, ...columns),
      ...periods.map(stretch),
    ),
  );
}

function stretch({ start, end }: Period): HTMLElement {
  const style = { left: `${100 * start}%`, width: `${100 * (end - start)}%` };
  return h("div", { class: "period", style });
}
