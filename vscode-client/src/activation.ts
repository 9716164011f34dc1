/** Any Markdown file activates the extension, so the server waits for a sign of IntentLang. */

import * as vscode from "vscode";
import { MARKDOWN_FILES, mayHaveBlocks } from "./markdown";
import { SCENARIOS_AND_PROFILES } from "./scenarioFiles";
import { LANGUAGE, type Server } from "./server";

const PROJECT_FILES = "**/*.{ias,sim.toml,profile.toml}";

/** Wakes the server when an open document or a file of the workspace needs it. */
export function wakeWhenNeeded(server: Server): vscode.Disposable {
  const { workspace } = vscode;
  const lookAt = (document: vscode.TextDocument) => {
    if (!server.isAwake && needsServer(document)) {
      server.wake();
    }
  };
  const search = async () => {
    if (!server.isAwake && (await workspace.findFiles(PROJECT_FILES, undefined, 1)).length > 0) {
      server.wake();
    }
  };
  workspace.textDocuments.forEach(lookAt);
  void search();
  return vscode.Disposable.from(
    workspace.onDidOpenTextDocument(lookAt),
    workspace.onDidChangeTextDocument(({ document }) => lookAt(document)),
    workspace.onDidChangeWorkspaceFolders(search),
  );
}

function needsServer(document: vscode.TextDocument): boolean {
  const matches = (filter: vscode.DocumentFilter) => vscode.languages.match(filter, document) > 0;
  return (
    document.languageId === LANGUAGE ||
    matches({ pattern: SCENARIOS_AND_PROFILES }) ||
    (matches({ scheme: "file", pattern: MARKDOWN_FILES }) && mayHaveBlocks(document.getText()))
  );
}
