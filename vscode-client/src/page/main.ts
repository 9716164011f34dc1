/** The dry-run panel's page. */

import type { Fault } from "../commands";
import type { FromPage, ToPage, View } from "../messages";
import type { Action, CaseReport, Outline, Part } from "../protocol";
import { type Mode, nameOf, noConditions, type Setup, switched, withCase } from "../setup";
import { h, link, redraw } from "./dom";
import { focus } from "./focus";
import { Form } from "./form";
import { tabs, title } from "./header";
import { arrange, banner, drawParts, type Host, tablesOf } from "./parts";
import { search } from "./search";
import { faultsInWords } from "./words";

const vscode = acquireVsCodeApi<Setup>();
const post = (message: FromPage) => vscode.postMessage(message);

let setup: Setup = { subject: { uri: "" }, mode: "request", conditions: noConditions() };
let outline: Outline = { names: {}, renames: [], profiles: [] };
let view: View = {};
let shouldFocusForm = false;
/** The id of the count that opened the request on show, and of what the next result is to focus. */
let opener: string | undefined;
let nextFocus: string | undefined;

const heading = h("div", { class: "picker" });
const save = h(
  "button",
  { id: "save", class: "primary", onclick: saveScenario },
  "Save as scenario",
);
const modes = h("nav", { "aria-label": "What to run" });
const cases = h("section", { "aria-label": "Standard cases" });
const form = new Form(() => run({ replay: undefined }), post);
const bar = h("progress", { "aria-label": "Progress of the run" });
const stop = link("stop", "Stop", () => post({ type: "stop" }));
const progress = h("div", { id: "progress", class: "progress" }, bar, "Running…", stop);
const verdict = h("div", { id: "verdict", role: "status" });
const summary = h("div", { id: "summary" });
const strategies = h("section", { id: "strategies", "aria-label": "Strategies" });
const result = h("div", { id: "result" });
const header = h("header", {}, heading, save);
const below = h("div", { class: "below" }, progress, verdict, summary, strategies, result);
const page = h("main", {}, header, modes, cases, form.element, below);
const footer = h("footer");
document.body.append(page, footer);

const host: Host = {
  act,
  drawName: (name) => form.drawName(name),
  reveal: (source) => post({ type: "reveal", source }),
  isCurrent: (action) => action.type === "case" && hasFaults(action.faults),
  get graph() {
    return view.choices?.graph;
  },
};

function act(action: Action): void {
  switch (action.type) {
    case "case":
      form.update(withCase(setup.conditions, action, true));
      break;
    case "replay":
      replay(action.keys);
      break;
    case "apply":
      post({ type: "apply", candidate: action.candidate });
  }
}

/** Shows one request of the forecast, or without `keys` the forecast again. */
function replay(keys?: Setup["replay"]): void {
  [nextFocus, opener] = keys ? ["back", document.activeElement?.id] : [opener, undefined];
  run({ replay: keys });
}

function hasFaults(faults: Fault[]): boolean {
  const canonical = (all: Fault[]) =>
    JSON.stringify(all.map((each) => Object.entries(each).sort()));
  return canonical(faults) === canonical(setup.conditions.faults);
}

function currentCase(): CaseReport | undefined {
  return view.cases?.cases.find(({ faults }) => hasFaults(faults));
}

function run(change: Partial<Setup>): void {
  vscode.setState(Object.assign(setup, change));
  drawCases();
  post({ type: "run", setup });
}

function saveScenario(): void {
  const standard = setup.mode === "request" ? currentCase() : undefined;
  const what = standard?.case ?? (faultsInWords(setup.conditions.faults) || "forecast");
  post({ type: "save", name: `${nameOf(setup.subject)}: ${what}` });
}

function switchTo(mode: Mode): void {
  if (mode !== setup.mode) {
    run(switched(setup, outline.profiles[0]));
    clearResult();
    drawSetup();
  }
}

function drawSetup(): void {
  drawTitle();
  redraw(modes, ...tabs(setup.mode, switchTo));
  form.edit(setup);
}

function drawTitle(): void {
  const pick = (subject: Setup["subject"]) => post({ type: "pick", subject });
  redraw(heading, ...title(setup.subject, outline.names, pick));
}

function drawCases(): void {
  const tables = setup.mode === "request" ? tablesOf(view.cases?.parts ?? []) : [];
  redraw(cases, ...drawParts(tables, host));
}

function clearResult(): void {
  view = { choices: view.choices, cases: view.cases };
  strategies.hidden = true;
  [verdict, summary, result].forEach((part) => redraw(part));
}

function drawResult(parts: Part[]): void {
  const compare = link("compare", setup.compares ? "Hide the comparison" : "Compare runtimes", () =>
    run({ compares: !setup.compares }),
  );
  const back = setup.replay && link("back", "← Back to the forecast", () => replay());
  const arranged = arrange(parts, host);
  const hasObjective = Object.keys(setup.conditions.expect).length > 0;
  strategies.hidden = setup.replay !== undefined || (setup.mode === "request" && !hasObjective);
  redraw(verdict, arranged.top);
  redraw(
    summary,
    h("div", { class: "actions" }, back, compare),
    ...drawParts(arranged.summary, host),
  );
  redraw(result, ...drawParts(arranged.details, host));
  redraw(footer, ...drawParts(arranged.footnotes, host));
  followReplay();
}

/** Takes the view and the keyboard to a request that has opened, and afterwards back to its count. */
function followReplay(): void {
  const control = document.getElementById(nextFocus ?? "");
  nextFocus = undefined;
  if (control) {
    focus(control);
    (setup.replay ? verdict : control).scrollIntoView({ block: setup.replay ? "start" : "center" });
  }
}

function show(next: View): void {
  view = { ...view, ...next };
  if (view.choices) {
    form.offer(view.choices);
  }
  drawCases();
  const [marked, { problem }] = [form.mark(next.mistakes ?? []), next];
  save.disabled = strategies.inert = problem !== undefined;
  cases.classList.toggle("stale", !next.cases);
  [summary, strategies, result].forEach((part) => part.classList.toggle("stale", !next.result));
  if (problem !== undefined) {
    const notes = view.result ? ["Below is the last run that worked."] : [];
    const lines = (marked ?? problem.split("\n")).map((text) => ({ text, tone: "bad" as const }));
    redraw(verdict, banner(lines, notes, host));
  } else if (next.result) {
    drawResult(next.result);
  }
  if (shouldFocusForm) {
    shouldFocusForm = false;
    form.focus();
  }
}

function adopt(next: Setup): void {
  setup = vscode.setState(next);
  drawSetup();
}

function offer(next: Outline): void {
  // An open list of agents would close if it were drawn again.
  const hasNewNames = JSON.stringify(outline.names) !== JSON.stringify(next.names);
  outline = next;
  form.offerProfiles(outline.profiles);
  if (hasNewNames) {
    drawTitle();
  }
}

/** A bar without a value only moves to and fro. */
function showProgress(percent?: number): void {
  if (percent === undefined) {
    bar.removeAttribute("value");
  } else {
    bar.setAttribute("value", String(percent / 100));
  }
}

function receive(message: ToPage): void {
  switch (message.type) {
    case "open":
      [view, shouldFocusForm] = [{}, message.choose];
      form.forgetChoices();
      clearResult();
      drawCases();
      adopt(message.setup);
      break;
    case "amend":
      adopt(message.setup);
      break;
    case "outline":
      offer(message.outline);
      break;
    case "busy":
      page.ariaBusy = "true";
      showProgress(message.percent);
      break;
    case "show":
      page.ariaBusy = "false";
      show(message.view);
      break;
    case "search":
      redraw(strategies, ...search(message.search, post, host));
  }
}

/** The first click of a double one may have put another button under the pointer. */
function ignoreRepeated(click: MouseEvent): void {
  if (click.detail > 1) {
    click.stopPropagation();
  }
}

document.addEventListener("click", ignoreRepeated, { capture: true });
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => receive(data));
post({ type: "ready" });
