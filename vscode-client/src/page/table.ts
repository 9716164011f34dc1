/** Draws a table. Each cell has its column's kind as a class, by which `tables.css` sets it. */

import type { Action, Bar, Cell, ColumnKind, Row, SourceLink, Table } from "../protocol";
import { type Attributes, type Child, h, sentence } from "./dom";
import type { Host } from "./parts";
import { SHOW_ONE } from "./words";

// A detail goes into the first cell, and a click does what the flags would.
const NOT_DRAWN: ColumnKind[] = ["detail", "flags"];

export function table({ name, title, columns, rows, folds }: Table, host: Host): HTMLElement {
  const hasBars = columns.map((_, number) => rows.some(({ cells }) => cells[number]?.bar));
  const head = columns.flatMap(({ title: text, kind }, number) => [
    !NOT_DRAWN.includes(kind) && h("th", { scope: "col", class: kind }, text),
    hasBars[number] && h("th", { class: "bar" }),
  ]);

  function drawRow({ cells, emphasized, event }: Row, rowNumber: number): HTMLElement {
    const action = cells[0]?.action;
    const source = cells.find((each) => each.link)?.link;
    const isCurrent = action !== undefined && host.isCurrent(action);
    const details = columns.map(({ title: text, kind }, number) => {
      const remark = kind === "detail" && cells[number]?.text;
      return remark ? h("small", {}, ` ${text.toLowerCase()} ${remark}`) : false;
    });
    const drawn = columns.flatMap((column, number) => {
      const cell = cells[number];
      if (!cell || NOT_DRAWN.includes(column.kind)) {
        return [];
      }
      const isRepeated =
        column.kind === "group" && rows[rowNumber - 1]?.cells[number]?.text === cell.text;
      const look = [column.kind, cell.tone, cell.mark && "marked", isRepeated && "repeated"];
      const id = `${name}-${rowNumber}-${number}`;
      return [
        h(
          "td",
          { class: look.filter(Boolean).join(" "), "data-title": column.title },
          cell.mark !== undefined && h("span", { class: "mark" }, cell.mark),
          content(cell, { id, isCurrent, rowName: cells[0]?.text }, host),
          ...(number === 0 ? details : []),
        ),
        hasBars[number] && bar(cell.bar),
      ];
    });
    // A row's only case or count, or else its link, takes a click anywhere in the row.
    const onclick = (event: Event) => {
      const buttons = (event.currentTarget as Element).querySelectorAll<HTMLElement>(
        ":is([aria-pressed], .count)",
      );
      if (buttons.length === 1) {
        buttons[0]?.focus();
        buttons[0]?.click();
      } else if (source) {
        host.reveal(source);
      }
    };
    const look = [isCurrent && "current", emphasized && "emphasized"].filter(Boolean).join(" ");
    return h("tr", { class: look, "data-event": event, onclick }, ...drawn);
  }

  return h(
    "div",
    { class: `table-room${folds ? " folds" : ""}` },
    title !== undefined && h("h2", {}, title),
    h(
      "table",
      { class: name },
      h("thead", {}, h("tr", {}, ...head)),
      h("tbody", {}, ...rows.map(drawRow)),
    ),
  );
}

/** Highlights the row that tells of the timeline's event, and follows its link. */
export function showEvent(event: number): void {
  const row = document.querySelector<HTMLElement>(`tr[data-event="${event}"]`);
  document.querySelector("tr[data-event].current")?.classList.remove("current");
  row?.classList.add("current");
  row?.scrollIntoView({ block: "nearest" });
  row?.click();
}

interface Place {
  id: string;
  isCurrent: boolean;
  rowName?: string;
}

function content({ text, mark, link, action }: Cell, place: Place, host: Host): Child {
  const { id, isCurrent, rowName = "" } = place;
  if (link) {
    return sourceButton(id, text, link);
  }
  if (!action) {
    // Only a marked cell holds a sentence. In a name, a backtick is just a character.
    return text !== "" && h("span", {}, ...(mark ? sentence(text) : [text]));
  }
  const onclick = (event: Event) => {
    event.stopPropagation();
    host.act(action);
  };
  const looks: Record<Action["type"], Attributes> = {
    apply: { class: "secondary", "aria-label": `${text} ${rowName}` },
    case: { "aria-pressed": String(isCurrent) },
    replay: {
      class: "link count",
      title: SHOW_ONE,
      "aria-label": `${rowName}: ${text}. ${SHOW_ONE}`,
    },
  };
  return h("button", { id, onclick, ...looks[action.type] }, text);
}

/** Where room is short the file's name is cut, and never the line. */
function sourceButton(id: string, title: string, { path, line }: SourceLink): HTMLElement {
  const file = path?.replace(/.*\//, "") ?? "line";
  return h("button", { id, class: "link", title }, h("span", {}, file), `:${line}`);
}

function bar({ share, tone }: Bar = { share: 0, tone: "plain" }): HTMLElement {
  const style = { width: `${100 * share}%` };
  return h("td", { class: `bar ${tone}` }, share > 0 && h("div", { style }));
}
