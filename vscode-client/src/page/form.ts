/** The faults and other conditions of the run. */

import type { Conditions, Fault } from "../commands";
import type { FromPage } from "../messages";
import {
  type Choices,
  FAULT_FIELDS,
  type FieldMistake,
  OBJECTIVE_FIELDS,
  SCENARIO_FIELDS,
} from "../protocol";
import { type Mode, noConditions, openingFaults, routeOf, type Setup, USUAL_RUNS } from "../setup";
import { type Child, code, h, link, redraw } from "./dom";
import { type Field, Fields } from "./fields";
import { expectationInWords, faultsInWords } from "./words";

const OPTIONS: Field[] = [
  ...SCENARIO_FIELDS,
  { key: "degraded", label: "Stop-gap agents", hint: "canned replies" },
];
const FORECAST_ONLY = ["runs", "traffic", "trace"];
/** The keys that each mode shows without being asked for more. */
const USUAL: Record<Mode, { options: string[]; fault: string[] }> = {
  request: { options: ["input"], fault: ["times", "rate"] },
  forecast: { options: ["profile", "traffic", "runs"], fault: ["rate", "from", "until"] },
};
const USUAL_ERROR = "unavailable";
/** The fields whose keys a note may name, by the start of their ids. */
const NAMED_FIELDS = { "option-": OPTIONS, "expect-": OBJECTIVE_FIELDS, "fault-0-": FAULT_FIELDS };

export class Form {
  readonly element = h("section", { class: "form", "aria-label": "Conditions" });
  private conditions = noConditions();
  private mode: Mode = "request";
  /** The faults that a forecast has not taken over, since the user did not choose them. */
  private leftOut: Fault[] = [];
  private choices?: Omit<Choices, "graph">;
  private profiles: string[] = [];
  private isExpanded = false;

  /** The form edits the conditions that it is given, and then calls `changed`. */
  constructor(
    private readonly changed: () => void,
    private readonly post: (message: FromPage) => void,
  ) {}

  edit({ conditions, mode, aside }: Setup): void {
    [this.conditions, this.mode, this.leftOut] = [conditions, mode, openingFaults(aside)];
    this.draw();
  }

  forgetChoices(): void {
    this.choices = undefined;
  }

  /** Redraws only for new choices, so that a rerun does not close an open list. */
  offer({ targets, runtimes, environments, routes }: Omit<Choices, "graph">): void {
    const choices = { targets, runtimes, environments, routes };
    if (JSON.stringify(choices) !== JSON.stringify(this.choices)) {
      this.choices = choices;
      this.draw();
    }
  }

  offerProfiles(profiles: string[]): void {
    if (JSON.stringify(profiles) !== JSON.stringify(this.profiles)) {
      this.profiles = profiles;
      this.draw();
    }
  }

  update(change: Partial<Conditions>): void {
    Object.assign(this.conditions, change);
    this.draw();
    this.changed();
  }

  focus(): void {
    this.element.querySelector<HTMLElement>("select, button")?.focus();
  }

  /** Draws a name from a note. The key of a field becomes its label, which leads there. */
  drawName(name: string): Child {
    for (const [prefix, fields] of Object.entries(NAMED_FIELDS)) {
      const label = fields.find(({ key }) => key === name)?.label.replace(/,.*| [≥≤]$/, "");
      if (label !== undefined) {
        const onclick = () => this.goTo(prefix + name);
        return h("button", { class: "link", title: name, onclick }, label);
      }
    }
    return code(name);
  }

  private goTo(id: string): void {
    if (!document.getElementById(id) && !this.isExpanded) {
      this.toggle();
    }
    document.getElementById(id)?.focus();
  }

  /** Marks the fields that are wrong. Returns a sentence for each, if all mistakes have a field. */
  mark(mistakes: FieldMistake[]): string[] | undefined {
    if (!this.choices && mistakes.length > 0) {
      // The mistake may be why there are no choices, and it can only be mended here.
      this.offer({ targets: [], runtimes: [], environments: [], routes: [] });
    }
    const labelOf = (mistake: FieldMistake) =>
      fieldOf(mistake)?.previousElementSibling?.textContent;
    if (!this.isExpanded && mistakes.some((each) => !fieldOf(each) && isInForm(each))) {
      this.toggle();
    }
    this.element.querySelectorAll("[aria-invalid]").forEach((each) => (each.ariaInvalid = null));
    mistakes.forEach((each) => fieldOf(each)?.setAttribute("aria-invalid", "true"));
    const sentences = mistakes.map((each) => `${labelOf(each) ?? ""} ${each.problem}`);
    return mistakes.length > 0 && mistakes.every(labelOf) ? sentences : undefined;
  }

  private toggle(): void {
    this.isExpanded = !this.isExpanded;
    this.draw();
  }

  private draw(): void {
    if (!this.choices) {
      redraw(this.element);
      return;
    }
    const { faults, options } = this.conditions;
    const option = new Fields("option-", options, () => {
      this.hintAtRuns();
      this.changed();
    });
    const field = (each: Field) =>
      each.key === "profile" ? this.profileChoice(each) : option.text(each);
    const usual = USUAL[this.mode].options.flatMap((key) => OPTIONS.filter((it) => it.key === key));
    const others = this.runtimeAndRoutes(this.choices);
    const isForecast = this.mode === "forecast";
    redraw(
      this.element,
      isForecast && row(...usual.map(field), this.profileActions()),
      isForecast && this.objective(),
      ...faults.map((fault, number) => this.faultRow(fault, number)),
      faults.length === 0 && this.leftOut.length > 0 && this.offerOfLeftOut(),
      !isForecast && row(...others, ...usual.map(field)),
      this.isExpanded && row(...(isForecast ? others : []), ...this.rareOptions().map(field)),
      this.carriedAlong(),
      h(
        "div",
        { class: "actions" },
        h(
          "button",
          {
            id: "add-fault",
            class: "link",
            disabled: !this.choices.targets.length,
            onclick: () => this.addFault(),
          },
          "Add a fault",
        ),
        h(
          "button",
          {
            id: "more",
            class: "link",
            "aria-expanded": String(this.isExpanded),
            onclick: () => this.toggle(),
          },
          this.isExpanded ? "Fewer options" : "More options",
        ),
        !this.isExpanded && this.hiddenSettings(),
      ),
    );
    this.hintAtRuns();
  }

  private offerOfLeftOut(): HTMLElement {
    const faults = structuredClone(this.leftOut);
    return h(
      "div",
      { class: "actions minor" },
      h("span", { class: "note" }, "This forecast has no fault."),
      link("keep-fault", `Add ${faultsInWords(faults)}`, () => {
        this.update({ faults });
        document.getElementById("fault-0-on")?.focus();
      }),
    );
  }

  /** Traffic brings its own requests, and so needs only one run. */
  private hintAtRuns(): void {
    const runs = this.mode === "request" || "traffic" in this.conditions.options ? 1 : USUAL_RUNS;
    document.getElementById("option-runs")?.setAttribute("placeholder", runs.toLocaleString("en"));
  }

  private runtimeAndRoutes({ runtimes, environments, routes }: Omit<Choices, "graph">): Child[] {
    const { options, fromCase } = this.conditions;
    const option = new Fields("option-", options, this.changed);
    const route = routeOf(this.conditions, this.mode);
    const routing = new Fields("route-", route, (key) => {
      Reflect.deleteProperty(fromCase?.route ?? {}, key);
      const isOwn = ([by]: [string, string]) =>
        by === key || !Object.hasOwn(fromCase?.route ?? {}, by);
      this.update({ route: Object.fromEntries(Object.entries(route).filter(isOwn)) });
    });
    // A route that the program no longer has stays in view, so that it can be cleared.
    const routed = new Set([...routes.map(({ agent }) => agent), ...Object.keys(route)]);
    const routeFields = [...routed].flatMap((key) => {
      const { delegates = [], default: hint = "none" } =
        routes.find(({ agent }) => agent === key) ?? {};
      const isShown = delegates.length > 1 || Object.hasOwn(route, key);
      return isShown ? [routing.choice({ key, label: `Route of ${key}`, hint }, delegates)] : [];
    });
    return [
      option.choice({ key: "runtime", label: "Runtime", hint: runtimes[0] }, runtimes.slice(1)),
      (environments.length > 0 || "environment" in options) &&
        option.choice({ key: "environment", label: "Environment", hint: "none" }, environments),
      ...routeFields,
    ];
  }

  private rareOptions(): Field[] {
    const { options } = this.conditions;
    const applies = (key: string) =>
      this.mode === "forecast" || !FORECAST_ONLY.includes(key) || key in options;
    return OPTIONS.filter(({ key }) => !USUAL[this.mode].options.includes(key) && applies(key));
  }

  private rareFaultFields(): Field[] {
    return FAULT_FIELDS.filter(({ key }) => !USUAL[this.mode].fault.includes(key));
  }

  /** Lists what applies although its field is folded away. */
  private hiddenSettings(): Child {
    const { options, faults, route } = this.conditions;
    const given = (fields: Field[], values: Fault) =>
      fields.filter(({ key }) => key in values).map(({ key, label }) => `${label}: ${values[key]}`);
    const choices = [
      { key: "runtime", label: "Runtime" },
      { key: "environment", label: "Environment" },
    ];
    const routes = Object.entries(route).map(([by, to]) => `Route of ${by}: ${to}`);
    const settings = [
      ...(this.mode === "forecast" ? [...given(choices, options), ...routes] : []),
      ...given(this.rareOptions(), options),
      ...faults.flatMap((fault) => given(this.rareFaultFields(), fault)),
    ];
    return (
      settings.length > 0 && h("span", { class: "chips" }, ...settings.map((each) => chip(each)))
    );
  }

  /** Lists what a case or a stored scenario has brought, and no field shows. */
  private carriedAlong(): Child {
    const { assume = {}, expect } = this.conditions;
    const hasField = (key: string) =>
      this.mode === "forecast" && OBJECTIVE_FIELDS.some((each) => each.key === key);
    const dropping = (values: object, key: string) => () => {
      Reflect.deleteProperty(values, key);
      this.update({});
    };
    const chips = [
      ...Object.entries(assume).map(([condition, holds]) =>
        chip(`Assumes ${holds ? "" : "not "}${condition}`, dropping(assume, condition)),
      ),
      ...Object.keys(expect)
        .filter((key) => !hasField(key))
        .map((key) =>
          chip(`Expects ${expectationInWords(key, expect[key])}`, dropping(expect, key)),
        ),
    ];
    return chips.length > 0 && h("div", { class: "chips" }, ...chips);
  }

  private profileChoice(field: Field): HTMLElement {
    const fields = new Fields("option-", this.conditions.options, () => this.update({}));
    return fields.choice(field, this.profiles);
  }

  private profileActions(): HTMLElement {
    const act = (action: "create" | "browse" | "edit", text: string) =>
      link(`${action}-profile`, text, () => this.post({ type: "profile", action }));
    const isChosen = "profile" in this.conditions.options;
    return h(
      "div",
      { class: "actions minor" },
      !isChosen && h("span", { class: "note" }, "A profile gives latencies, errors and prices."),
      isChosen && act("edit", "Open the profile"),
      act("create", "Create a starter"),
      act("browse", "Browse…"),
    );
  }

  private objective(): HTMLElement {
    const { expect } = this.conditions;
    const fields = new Fields("expect-", expect, this.changed);
    return h(
      "fieldset",
      { class: "objective-fields" },
      h("legend", {}, "Objective"),
      ...OBJECTIVE_FIELDS.map((field) => fields.text({ ...field, hint: "any" })),
    );
  }

  private errorsOf(fault: Fault): string[] {
    return this.choices?.targets.find(({ on }) => on === fault.on)?.errors ?? [];
  }

  private faultRow(fault: Fault, number: number): HTMLElement {
    const fields = new Fields(`fault-${number}-`, fault, (key) => {
      const errors = this.errorsOf(fault);
      if (key === "on" && "error" in fault && !errors.includes(String(fault.error))) {
        fault.error = errors.includes(USUAL_ERROR) ? USUAL_ERROR : (errors[0] ?? USUAL_ERROR);
      }
      this.noteChangeOfFaults(number === 0 && key === "on");
      if (key === "on") {
        this.draw();
      }
      this.changed();
    });
    const remove = () => {
      this.noteChangeOfFaults(number === 0);
      this.update({ faults: this.conditions.faults.filter((each) => each !== fault) });
      document.getElementById("add-fault")?.focus();
    };
    const targets = this.choices?.targets.map(({ on }) => on) ?? [];
    const limits = FAULT_FIELDS.filter(({ key }) => USUAL[this.mode].fault.includes(key));
    const title = `Remove fault ${number + 1}`;
    return h(
      "div",
      { class: "fault", role: "group", "aria-label": `Fault ${number + 1}` },
      row(
        fields.choice({ key: "on", label: "Fault on" }, targets),
        fields.choice({ key: "error", label: "Error", hint: "none" }, this.errorsOf(fault)),
        ...limits.map((field) => fields.text(field)),
        h(
          "button",
          { id: `remove-${number}`, class: "remove", title, "aria-label": title, onclick: remove },
          "×",
        ),
      ),
      this.isExpanded && row(...this.rareFaultFields().map((field) => fields.text(field))),
    );
  }

  /** The faults are now the user's. A case's routes end with the target that they lead to. */
  private noteChangeOfFaults(isTargetGone: boolean): void {
    const { fromCase } = this.conditions;
    this.conditions.fromCase =
      fromCase && !isTargetGone ? { ...fromCase, isChosen: true } : undefined;
  }

  private addFault(): void {
    const { faults } = this.conditions;
    const targets =
      this.choices?.targets.filter(({ errors }) => errors.includes(USUAL_ERROR)) ?? [];
    const target = targets.find(({ on }) => faults.every((each) => each.on !== on)) ?? targets[0];
    if (target) {
      this.noteChangeOfFaults(false);
      this.update({ faults: [...faults, { on: target.on, error: USUAL_ERROR }] });
      document.getElementById(`fault-${faults.length}-on`)?.focus();
    }
  }
}

function row(...fields: Child[]): HTMLElement {
  return h("div", { class: "fields" }, ...fields);
}

function chip(text: string, onclick?: () => void): HTMLElement {
  const remove =
    onclick && h("button", { id: `chip-${text}`, "aria-label": `Remove: ${text}`, onclick }, "×");
  return h("span", { class: "chip" }, text, remove);
}

function isInForm({ path: [key] }: FieldMistake): boolean {
  return key !== "agent" && key !== "pipeline" && key !== "expect";
}

/** A field's id is the path of its key, such as `fault-0-rate`. */
function fieldOf({ path }: FieldMistake): HTMLElement | null {
  const [key = ""] = path;
  return document.getElementById(path.join("-")) ?? document.getElementById(`option-${key}`);
}
