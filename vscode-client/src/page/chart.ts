/** Draws a chart's plots. Each row of its table is a column of theirs, and that one's tooltip. */

import { type Chart, MARKS, type Plot, type Table } from "../protocol";
import { h } from "./dom";

// More columns than this leave no room for a count above each.
const MOST_COUNTED = 16;

export function chart({ table, plots, labels }: Chart): HTMLElement {
  const tooltips = tooltipsOf(table);
  return h("div", { class: table.name }, ...plots.map((each) => plot(each, labels, tooltips)));
}

/** A bar of text would only repeat the plot. */
function tooltipsOf({ columns, rows }: Table): string[] {
  return rows.map(({ cells }) =>
    columns
      .flatMap(({ title, kind }, n) =>
        kind === "text_bar" ? [] : `${title}: ${cells[n]?.text ?? ""}`,
      )
      .join("\n"),
  );
}

function plot({ title, scale, series }: Plot, labels: string[], tooltips: string[]): HTMLElement {
  const totals = labels.map((_, n) =>
    series.reduce((sum, { counts }) => sum + (counts[n] ?? 0), 0),
  );
  const isCounted = labels.length <= MOST_COUNTED;
  const percentPerCount = (isCounted ? 85 : 100) / Math.max(1, ...totals);
  const columns = totals.map((total, number) => {
    const bands = series.toReversed().map(({ tone, counts }) => {
      const count = counts[number] ?? 0;
      const style = { height: `${count * percentPerCount}%` };
      return count > 0 && h("div", { class: `call ${tone}`, style });
    });
    const [tooltip, label] = [tooltips[number], labels[number]];
    return h(
      "li",
      { title: tooltip, "aria-label": tooltip },
      isCounted && total > 0 && h("small", {}, total.toLocaleString("en", { notation: "compact" })),
      ...bands,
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
    h("ol", { class: `columns${isCounted ? "" : " dense"}`, "aria-label": title }, ...columns),
  );
}
