/** Draws the parts of any report. The server has chosen every word, figure and column. */

import type { Action, Figures, Graph, ListItem, Part, SourceLink, Tone } from "../protocol";
import { chart } from "./chart";
import { type Child, h, link, mark, section, sentence } from "./dom";
import { graph } from "./graph";
import { showEvent, table } from "./table";
import { timeline } from "./timeline";

/** What the page does for the parts that it shows. */
export interface Host {
  act: (action: Action) => void;
  reveal: (source: SourceLink) => void;
  /** Whether the page already shows what the action would. */
  isCurrent: (action: Action) => boolean;
  graph?: Graph;
}

export function drawParts(parts: Part[], host: Host): Child[] {
  return parts.map((part) => drawPart(part, host));
}

function drawPart(part: Part, host: Host): Child {
  switch (part.type) {
    case "verdict":
      return h("p", { class: part.tone, role: "status" }, mark(part.tone), ...sentence(part.text));
    case "sentence":
    case "footnote":
      return h("p", { class: "note" }, ...sentence(part.text));
    case "button":
      return h(
        "p",
        { class: "button" },
        link(`button${part.flags.replaceAll(" ", "")}`, part.text, () => host.act(part.action)),
        h("small", {}, ` ${part.flags}`),
      );
    case "figures":
      return figures(part);
    case "table":
      return table(part, host);
    case "chart":
      return chart(part);
    case "timeline":
      return section("Timeline", timeline(part.events, showEvent));
    case "path":
      return host.graph?.edges[0] && section("Path", graph(host.graph, part, host.reveal));
    case "list":
      return list(part.items, host);
    case "edges":
      return undefined;
    case "folded":
      return h("details", {}, h("summary", {}, part.title), ...drawParts(part.parts, host));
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

export function banner(tone: Tone, lines: string[], notes: string[] = []): HTMLElement {
  const [first = "", ...others] = lines;
  return h(
    "div",
    { class: `banner ${tone}` },
    h("p", {}, mark(tone), ...sentence(first)),
    ...others.map((line) => h("p", {}, ...sentence(line))),
    ...notes.map((note) => h("p", { class: "note" }, ...sentence(note))),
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

export function arrange(parts: Part[]): Arranged {
  const verdicts = parts.filter((part) => part.type === "verdict");
  const sentences = parts.filter((part) => part.type === "sentence");
  const texts = (some: { text: string }[]) => some.map(({ text }) => text);
  const body = parts.filter(({ type }) => !["verdict", "sentence", "footnote"].includes(type));
  const first = body.findIndex(({ type }) => type !== "section");
  const end = body[first]?.type === "table" ? first + 1 : first;
  return {
    top: verdicts[0] && banner(verdicts[0].tone, texts(verdicts), texts(sentences)),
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
