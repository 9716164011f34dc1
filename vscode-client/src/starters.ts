/** What a newcomer starts with: the sample, a new program, and a new scenario. */

import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Subject } from "./commands";
import { showError } from "./notices";
import type { Panel } from "./panel";
import { freshCopy } from "./sample";
import { appendScenario, scenarioArgument } from "./scenarioFiles";
import { LANGUAGE, type Server } from "./server";

export function registerStarters(
  context: vscode.ExtensionContext,
  server: Server,
  panel: Panel,
): vscode.Disposable {
  const commands = {
    openSample: () => openSample(context, server, panel),
    newProgram: () => newProgram(context),
    newScenario: () => newScenario(server),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`intentlang.${name}`, () => run().catch(showError)),
    ),
  );
}

/** Opens the sample on its mistake, beside the dry run of its scenario. */
async function openSample(
  context: vscode.ExtensionContext,
  server: Server,
  panel: Panel,
): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.filter((each) => each.isDirty);
  const folder = await freshCopy(
    context.asAbsolutePath("starters/sample"),
    context.globalStorageUri.fsPath,
    (copy) => unsaved.some(({ uri }) => dirname(uri.fsPath) === copy),
  );
  const fileAt = (name: string) => vscode.Uri.file(join(folder, name));
  const program = await vscode.workspace.openTextDocument(fileAt("helpdesk.ias"));
  const mistake = program.positionAt(program.getText().indexOf('fallback "'));
  const selection = new vscode.Range(mistake, mistake);
  await vscode.window.showTextDocument(program, { selection, preview: false });
  const scenarios = scenarioArgument(fileAt("helpdesk.sim.toml"));
  const [scenario] = await server.run("listScenarios", scenarios);
  if (scenario) {
    await panel.openScenario(scenarios.uri, scenario.name);
  }
}

/** The program has no file until the user chooses one. */
async function newProgram(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("starters/program.ias"), "utf8");
  const document = await vscode.workspace.openTextDocument({ language: LANGUAGE, content });
  await vscode.window.showTextDocument(document);
}

/** Adds a standard case to a program's scenario file, which is made if there is none. */
async function newScenario(server: Server): Promise<void> {
  const program = await chooseProgram();
  const subject = program && (await chooseSubject(server, program));
  if (!subject) {
    return;
  }
  const report = await server.run("simulate", subject);
  const cases = ("cases" in report ? report.cases : []).map((found) => ({
    label: found.case,
    detail: found.verdict,
    found,
  }));
  const chosen = await choose(cases, "What goes wrong? The scenario expects what happens today.");
  if (!chosen) {
    return;
  }
  const { faults, route, assume } = chosen.found;
  const name = `${subject.agent ?? subject.pipeline}: ${chosen.label}`;
  const { uri, range } = await appendScenario(program, async (text) => {
    const scenario = { ...subject, faults, route, assume, name, text };
    return (await server.run("scenarioText", scenario)).append;
  });
  await vscode.window.showTextDocument(uri, { selection: range, preview: false });
}

async function chooseProgram(): Promise<vscode.Uri | undefined> {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const shown = editors.find((each) => each?.document.languageId === LANGUAGE)?.document;
  if (shown?.isUntitled) {
    throw new Error("Save the program first: its scenarios go beside it.");
  }
  const uris = shown ? [shown.uri] : await vscode.workspace.findFiles("**/*.ias");
  if (uris.length === 0) {
    throw new Error('A scenario needs a program. Open one, or run "IntentLang: New Program".');
  }
  const items = uris.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  items.sort((one, other) => one.label.localeCompare(other.label));
  return (await choose(items, "Which program is the scenario for?"))?.uri;
}

async function chooseSubject(server: Server, program: vscode.Uri): Promise<Subject | undefined> {
  const uri = program.toString();
  const items = (await server.run("subjects", { uri })).map((subject) => ({
    label: subject.agent ?? subject.pipeline ?? "",
    description: subject.agent ? "agent" : "pipeline",
    subject,
  }));
  if (items.length === 0) {
    throw new Error(`${vscode.workspace.asRelativePath(program)} has no agent or pipeline.`);
  }
  return (await choose(items, "Where do its requests go?"))?.subject;
}

/** Asks only where there is a choice. */
async function choose<Item extends vscode.QuickPickItem>(
  items: Item[],
  placeHolder: string,
): Promise<Item | undefined> {
  const options = { title: "New IntentLang Scenario", placeHolder, ignoreFocusOut: true };
  return items.length > 1 ? vscode.window.showQuickPick(items, options) : items[0];
}
