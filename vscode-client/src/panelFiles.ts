/** The files that the panel opens and makes: sources, profiles and scenarios. */

import { posix } from "node:path";
import * as vscode from "vscode";
import { messageOf, withoutLinks } from "./notices";
import { EXAMPLE_OBJECTIVE, type Objective, parseObjective } from "./objective";
import type { SourceLink } from "./protocol";
import { appendScenario, openDocument } from "./scenarioFiles";
import type { Server } from "./server";
import { scenarioOf, type Setup } from "./setup";

export async function saveScenario(server: Server, setup: Setup, value: string): Promise<void> {
  const scenario = scenarioOf(setup);
  const isForecast = Number(scenario.runs) > 1 || "traffic" in scenario;
  const expectsWhatItDid = !isForecast && !scenario.expect;
  const prompt = `Name the scenario.${expectsWhatItDid ? " It will expect what this run did." : ""}`;
  const name = await vscode.window.showInputBox({ prompt, value });
  if (!name) {
    return;
  }
  const program = vscode.Uri.parse(setup.subject.uri);
  const append = (expect?: Objective) =>
    appendScenario(program, async (text) => {
      return (await server.run("scenarioText", { expect, ...scenario, name, text })).append;
    });
  const added = await (isForecast && !scenario.expect ? withObjective(append) : append());
  if (!added) {
    return;
  }
  await announce(added, program);
}

/** Saving a buffer would also save the user's other changes, so that is left to the user. */
async function announce({ uri, range }: vscode.Location, program: vscode.Uri): Promise<void> {
  const added = withoutLinks(`Added the scenario to ${vscode.workspace.asRelativePath(uri)}`);
  const document = openDocument(uri);
  const answer = await (document?.isDirty
    ? vscode.window.showWarningMessage(
        `${added} in the editor. It is not saved yet, since that file has other unsaved changes.`,
        "Save File",
        "Show",
      )
    : vscode.window.showInformationMessage(`${added}.`, "Show"));
  if (answer === "Save File") {
    await document?.save();
  } else if (answer === "Show") {
    await vscode.window.showTextDocument(uri, { selection: range, viewColumn: columnOf(program) });
  }
}

/** Writes a starter beside the program and opens it. Returns its path from there. */
export async function createProfile(server: Server, program: vscode.Uri): Promise<string> {
  const { name, text } = await server.run("starterProfile", { uri: program.toString() });
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(vscode.Uri.joinPath(program, "..", name), { contents: Buffer.from(text) });
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new Error(`The profile ${name} could not be written.`);
  }
  await reveal(program, { path: name, line: 1, column: 1 });
  return name;
}

/** Returns the path, from the program's folder, of the file that the user chooses. */
export async function browseForProfile(program: vscode.Uri): Promise<string | undefined> {
  const folder = vscode.Uri.joinPath(program, "..");
  const dialog = { defaultUri: folder, filters: { Profiles: ["toml"] }, openLabel: "Use Profile" };
  const [chosen] = (await vscode.window.showOpenDialog(dialog)) ?? [];
  return chosen && posix.relative(folder.path, chosen.path);
}

/** Asks for an objective until `use` accepts it or the user gives up, so no typing is lost. */
async function withObjective<T>(use: (expect?: Objective) => Promise<T>): Promise<T | undefined> {
  let prompt = "State the objective, or leave it empty to expect about what this forecast found.";
  let value: string | undefined;
  for (;;) {
    const box = { title: "Objective", placeHolder: EXAMPLE_OBJECTIVE, ignoreFocusOut: true };
    value = await vscode.window.showInputBox({ ...box, prompt, value });
    if (value === undefined) {
      return undefined;
    }
    try {
      return await use(parseObjective(value));
    } catch (error) {
      prompt = withoutLinks(messageOf(error));
    }
  }
}

function columnOf(uri: vscode.Uri): vscode.ViewColumn {
  const editors = vscode.window.visibleTextEditors;
  const editor = editors.find(({ document }) => document.uri.toString() === uri.toString());
  return (editor ?? editors[0])?.viewColumn ?? vscode.ViewColumn.One;
}

export async function reveal(
  program: vscode.Uri,
  { path, line, column }: SourceLink,
): Promise<void> {
  const uri = path === null ? program : vscode.Uri.joinPath(program, "..", path);
  const document = await vscode.workspace.openTextDocument(uri);
  const { text, range } = document.lineAt(Math.min(line, document.lineCount) - 1);
  // The server counts characters, and VS Code UTF-16 units.
  const before = Array.from(text).slice(0, column - 1);
  const selection = range.with(range.start.translate(0, before.join("").length));
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(selection.start, selection.start),
    viewColumn: columnOf(uri),
  });
}
