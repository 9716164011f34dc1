/** Asks the server for all that the panel shows. */

import type { CancellationToken } from "vscode";
import type { Cases } from "./commands";
import type { View } from "./messages";
import { messageOf } from "./notices";
import type { Choices, FieldMistake } from "./protocol";
import type { OnProgress, Server } from "./server";
import { scenarioOf, type Setup } from "./setup";

// With any of these the server would run one scenario.
const NOT_OF_CASES = "faults runs requests abort_at traffic trace assume expect".split(" ");

export async function standardCases(
  server: Server,
  setup: Setup,
  token?: CancellationToken,
): Promise<Cases | undefined> {
  // The routes of the case on show would steer all the others too.
  const own = scenarioOf({ ...setup, conditions: { ...setup.conditions, fromCase: undefined } });
  const keys = Object.entries(own).filter(([key]) => !NOT_OF_CASES.includes(key));
  const result = await server.run("simulate", Object.fromEntries(keys), token);
  return "cases" in result ? result : undefined;
}

/** Only the choices can mend some mistakes in the form, so they are asked for despite those. */
async function choicesFor(
  server: Server,
  setup: Setup,
  token: CancellationToken,
): Promise<Choices> {
  const { environment } = setup.conditions.options;
  return server
    .run("describe", { ...scenarioOf({ ...setup, replay: undefined }), route: {} }, token)
    .catch(() => server.run("describe", { ...setup.subject, environment }, token));
}

export async function viewOf(
  server: Server,
  setup: Setup,
  token: CancellationToken,
  onProgress: OnProgress,
): Promise<View> {
  const view: View = {};
  try {
    view.choices = await choicesFor(server, setup, token);
    if (setup.mode === "request") {
      view.cases = await standardCases(server, setup, token);
    }
    const scenario = { ...scenarioOf(setup), compare: setup.compares };
    view.result = (await server.run("simulate", scenario, token, onProgress)).parts;
  } catch (error) {
    view.problem = messageOf(error);
    view.mistakes = (error as { data?: { mistakes?: FieldMistake[] } }).data?.mistakes;
  }
  return view;
}
