/** Draws the parts of any report. The server has chosen every word, figure and column. */

import type { Action, Figures, Graph, ListItem, Part, SourceLink, Verdict } from "../protocol";
import { chart } from "./chart";
import { type Child, h, link, mark, section, sentence } from "./dom";
import { graph } from "./graph";
import { showEvent, table } from "./table";
import { timeline } from "./timeline";

/** What the page does for the parts that it shows. */
export interface Host {
  act: (action: Action) => void;
  reveal: (source: SourceLink) => void;
  /** Draws what a note has between backticks. */
  drawName: (name: string) => Child;
  /** Whether the page already shows what the action would. */
  isCurrent: (action: Action) => boolean;
  graph?: Graph;
}

export function drawParts(parts: Part[], host: Host): Child[] {
  return parts.map((part) => drawPart(part, host));
}

function drawPart(part: Part, host: Host): Child {
  const prose = (text: string) => sentence(text, host.drawName);
  switch (part.type) {
    case "verdict":
      return h("p", { class: part.tone, role: "status" }, mark(part.tone), ...prose(part.text));
    case "sentence":
    case "footnote":
      return h("p", { class: "note" }, ...prose(part.text));
    case "button":
      return h(
        "p",
        { class: "button", title: `On the command line: ${part.flags}` },
        link(`button-${part.text}`, part.text, () => host.act(part.action)),
      );
    case "figures":
      return figures(part);
    case "table":
      return table(part, host);
    case "chart":
      return chart(part, host);
    case "timeline":
      return section("Timeline", timeline(part.events, showEvent));
    case "path":
      return host.graph?.edges[0] && section("Path", graph(host.graph, part, host.reveal));
    case "list":
      return list(part.items, host);
    case "edges":
      return undefined;
    case "folded":
      return h(
        "details",
        {},
        h("summary", { id: `fold-${part.title}` }, part.title),
        ...drawParts(part.parts, host),
      );
    case "section":
      return section(part.title, ...drawParts(part.parts, host));
  }
}

function list(items: ListItem[], host: Host): HTMLElement {
  const item = ({ text, tone, link: source, details }: ListItem) => {
    const place = source && `${source.path ?? "line"}:${source.line}`;
    return h(
      "li",
      { class: tone },
      tone && mark(tone),
      ...sentence(`${text} `),
      source && place && link(`item-${place}`, place, () => host.reveal(source)),
      details && list(details, host),
    );
  };
  return h("ul", {}, ...items.map(item));
}

function figures({ title, figures: all }: Figures): HTMLElement {
  const pairs = all.map(({ name, value }) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return section(title, h("dl", { class: "figures" }, ...pairs));
}

type Line = Omit<Verdict, "type">;

/** The first verdict colours the banner. What goes less well never stands in a green one. */
export function banner(verdicts: Line[], notes: string[], host: Host): Child {
  const isApart = ({ tone }: Line) =>
    verdicts[0]?.tone === "good" && tone !== "good" && tone !== "plain";
  const together = verdicts.filter((each) => !isApart(each));
  return (
    verdicts[0] && h("div", {}, box(together, notes, host), box(verdicts.filter(isApart), [], host))
  );
}

function box(verdicts: Line[], notes: string[], host: Host): Child {
  const prose = (text: string) => sentence(text, host.drawName);
  return (
    verdicts[0] &&
    h(
      "div",
      { class: `banner ${verdicts[0].tone}` },
      ...verdicts.map(({ text, tone }) => h("p", { class: tone }, mark(tone), ...prose(text))),
      ...notes.map((note) => h("p", { class: "note" }, ...prose(note))),
    )
  );
}

/** A report in the order of a page. */
interface Arranged {
  /** The verdicts and the sentences, as a banner. */
  top: Child;
  /** The sections and the table with which the report opens, which back the verdict up. */
  summary: Part[];
  details: Part[];
  footnotes: Part[];
}

export function arrange(parts: Part[], host: Host): Arranged {
  const verdicts = parts.filter((part) => part.type === "verdict");
  const sentences = parts.filter((part) => part.type === "sentence");
  const body = parts.filter(({ type }) => !["verdict", "sentence", "footnote"].includes(type));
  const first = body.findIndex(({ type }) => type !== "section");
  const end = body[first]?.type === "table" ? first + 1 : first;
  return {
    top: banner(
      verdicts,
      sentences.map(({ text }) => text),
      host,
    ),
    summary: body.slice(0, end),
    details: body.slice(end),
    footnotes: parts.filter(({ type }) => type === "footnote"),
  };
}

/** Returns a report's tables without the words around them. */
export function tablesOf(parts: Part[]): Part[] {
  return parts.flatMap((part) =>
    part.type === "section" ? tablesOf(part.parts) : part.type === "table" ? [part] : [],
  );
}
