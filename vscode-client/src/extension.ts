import * as vscode from "vscode";
import { wakeWhenNeeded } from "./activation";
import { mentionAgentSpecExtension } from "./agentspecExtension";
import { showError } from "./notices";
import { Panel } from "./panel";
import type { Subject } from "./commands";
import { yieldToTomlExtension } from "./scenarioLanguage";
import { LANGUAGE, OPEN_DRY_RUN, Server } from "./server";
import { registerStarters } from "./starters";
import { Testing } from "./testing";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server: Server = (running = new Server(context.extensionPath, () => {
    context.subscriptions.push(new Testing(server), mentionAgentSpecExtension(context.globalState));
  }));
  const panel = new Panel(server, vscode.Uri.joinPath(context.extensionUri, "out"));

  /** A lens names its subject. A menu passes a `Uri`, and the palette nothing. */
  async function openDryRun(given?: (Subject & { choose?: boolean }) | vscode.Uri): Promise<void> {
    await server.require();
    if (given && !(given instanceof vscode.Uri)) {
      const { choose = false, ...subject } = given;
      return panel.open(subject, choose);
    }
    const subject = await subjectAtCursor(server);
    if (!subject) {
      throw new Error("Put the cursor in an agent or a pipeline to dry-run it.");
    }
    return panel.open(subject, true);
  }

  context.subscriptions.push(
    yieldToTomlExtension(),
    registerStarters(context, server, panel),
    vscode.commands.registerCommand(OPEN_DRY_RUN, (given?: Subject) =>
      openDryRun(given).catch(showError),
    ),
    vscode.commands.registerCommand(
      "intentlang.openScenario",
      ({ uri, name }: { uri: string; name: string }) =>
        panel.openScenario(uri, name).catch(showError),
    ),
    vscode.commands.registerCommand("intentlang.restart", () => server.restart()),
    vscode.commands.registerCommand("intentlang.showLog", () => server.log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.relaunch()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.followFolders()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["python", "path"].some((key) => change.affectsConfiguration(`${LANGUAGE}.${key}`))) {
        void server.relaunch();
      } else if (change.affectsConfiguration(LANGUAGE)) {
        void server.announceSettings();
      }
    }),
    wakeWhenNeeded(server),
  );
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

async function subjectAtCursor(server: Server): Promise<Subject | null> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== LANGUAGE) {
    return null;
  }
  const { line, character } = editor.selection.active;
  return server.run("subjectAt", { uri: editor.document.uri.toString(), line, character });
}
