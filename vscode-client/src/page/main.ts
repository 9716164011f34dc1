/** The dry-run panel's page. */

import type { Conditions, Fault } from "../commands";
import type { FromPage, ToPage, View } from "../messages";
import type { Action, CaseReport, Outline, Part } from "../protocol";
import { type Mode, nameOf, noConditions, type Setup } from "../setup";
import { h, link, redraw } from "./dom";
import { Form } from "./form";
import { tabs, title } from "./header";
import { arrange, banner, drawParts, type Host, tablesOf } from "./parts";
import { search } from "./search";

const vscode = acquireVsCodeApi<Setup>();
const post = (message: FromPage) => vscode.postMessage(message);

let setup: Setup = { subject: { uri: "" }, mode: "request", conditions: noConditions() };
let outline: Outline = { names: {}, renames: [], profiles: [] };
let view: View = {};
let shouldFocusForm = false;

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
  reveal: (source) => post({ type: "reveal", source }),
  isCurrent: (action) => action.type === "case" && hasFaults(action.faults),
  get graph() {
    return view.choices?.graph;
  },
};

function act(action: Action): void {
  switch (action.type) {
    case "case": {
      const { faults, route, assume } = structuredClone(action);
      // What a stored scenario expects is not expected of another case.
      form.update({ faults, route, assume, expect: {} });
      break;
    }
    case "replay":
      replay(action.keys);
      break;
    case "apply":
      post({ type: "apply", candidate: action.candidate });
  }
}

/** Shows one run of the forecast, or without `keys` the forecast again. */
function replay(keys?: Setup["replay"]): void {
  run({ replay: keys });
  verdict.scrollIntoView({ block: "nearest" });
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
  const { faults } = setup.conditions;
  const listed = faults.map(({ on, error }) => [on, error].filter(Boolean).join(" ")).join(", ");
  const what = currentCase()?.case ?? (listed || "forecast");
  post({ type: "save", name: `${nameOf(setup.subject)}: ${what}` });
}

/** A first forecast keeps the user's own faults, but not the outage of a standard case. */
function firstConditions(mode: Mode): Conditions {
  const { faults, options } = structuredClone(setup.conditions);
  if (mode === "request") {
    const kept = Object.entries(options).filter(([key]) => !/^(runs|traffic|trace)$/.test(key));
    return { ...noConditions(), faults, options: Object.fromEntries(kept) };
  }
  const [profile] = outline.profiles;
  return {
    ...noConditions(),
    faults: currentCase() ? [] : faults,
    options: { ...(profile && { profile }), ...options },
  };
}

function switchTo(mode: Mode): void {
  if (mode !== setup.mode) {
    const conditions = setup.aside ?? firstConditions(mode);
    run({ mode, conditions, aside: setup.conditions, replay: undefined });
    clearResult();
    drawSetup();
  }
}

function drawSetup(): void {
  drawTitle();
  redraw(modes, ...tabs(setup.mode, switchTo));
  form.edit(setup.conditions, setup.mode);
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
  const arranged = arrange(parts);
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
    redraw(verdict, banner("bad", marked ?? problem.split("\n"), notes));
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

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => receive(data));
post({ type: "ready" });
