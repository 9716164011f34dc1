/** Asks the server for all that the panel shows. */

import type { CancellationToken } from "vscode";
import type { Result, Runtime } from "./commands";
import type { View } from "./messages";
import { messageOf } from "./notices";
import { markDegraded } from "./page/answers";
import type { CaseReport, FieldMistake } from "./protocol";
import type { OnProgress, Server } from "./server";
import { scenarioOf, type Setup } from "./setup";

const MOST_EVENTS = 2000;
// With any of these the server would run one scenario.
const NOT_OF_CASES = "faults runs requests abort_at traffic trace assume expect".split(" ");

export async function standardCases(
  server: Server,
  setup: Setup,
  token?: CancellationToken,
): Promise<CaseReport[]> {
  const keys = Object.entries(scenarioOf(setup)).filter(([key]) => !NOT_OF_CASES.includes(key));
  const result = await server.run("simulate", Object.fromEntries(keys), token);
  return "cases" in result ? result.cases : [];
}

export async function viewOf(
  server: Server,
  setup: Setup,
  token: CancellationToken,
  onProgress: OnProgress,
): Promise<View> {
  const view: View = {};
  try {
    const { environment, runtime = "documented" } = setup.conditions.options;
    view.choices = await server.run("describe", { ...setup.subject, environment }, token);
    if (setup.mode === "request") {
      view.cases = await standardCases(server, setup, token);
    }
    const scenario = { ...scenarioOf(setup), compare: setup.compares };
    const answer = await server.run("simulate", scenario, token, onProgress);
    if ("documented" in answer) {
      view.result = answer[runtime as Runtime];
      const sides = Object.entries(answer).map(([name, result]) => [name, brief(result)]);
      view.comparison = Object.fromEntries(sides) as Record<Runtime, Result>;
    } else if (!("cases" in answer)) {
      view.result = answer;
    }
    if (view.result && "events" in view.result) {
      markDegraded(view.result);
      view.eventsLeftOut = view.result.events.splice(MOST_EVENTS).length;
    }
  } catch (error) {
    view.problem = messageOf(error);
    view.mistakes = (error as { data?: { mistakes?: FieldMistake[] } }).data?.mistakes;
  }
  return view;
}

function brief(result: Result): Result {
  return "events" in result ? { ...result, events: [] } : result;
}
