/** The dry-run panel's host: it reruns on every edit, and acts for the page. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Subject } from "./commands";
import type { FromPage, ToPage } from "./messages";
import { type Move, pathAfter, withMovedProfiles } from "./moves";
import { showError } from "./notices";
import { browseForProfile, createProfile, reveal, saveScenario } from "./panelFiles";
import type { Outline } from "./protocol";
import { SCENARIO_SUFFIX } from "./scenarioFiles";
import { LANGUAGE, type Server } from "./server";
import { kindOf, nameOf, noConditions, renamed, type Setup, setupOf, withCase } from "./setup";
import { StrategySearch } from "./strategies";
import { standardCases, viewOf } from "./views";

const VIEW_TYPE = "intentlang.dryRun";
const PAUSE_MS = 120;

export class Panel {
  private panel?: vscode.WebviewPanel;
  private setup?: Setup;
  private choose = false;
  /** What was last set up for each agent and pipeline, so that going back to one loses nothing. */
  private readonly earlier = new Map<string, Setup>();
  /** The program's names when the setup last fitted it. */
  private names?: Outline["names"];
  private readonly search: StrategySearch;
  private running?: vscode.CancellationTokenSource;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly server: Server,
    private readonly assets: vscode.Uri,
  ) {
    this.search = new StrategySearch(server, (search) => this.post({ type: "search", search }));
    vscode.workspace.onDidRenameFiles((event) => this.followMoves(event));
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, setup?: Setup) => {
        this.restore(panel, setup);
        return Promise.resolve();
      },
    });
  }

  /** With `choose`, the keyboard goes to the faults. */
  async open(subject: Subject, choose: boolean): Promise<void> {
    this.remember();
    this.show(this.earlier.get(keyOf(subject)) ?? (await this.firstSetup(subject)), choose);
  }

  /** Opens the scenario of this name in the scenario file at `uri`, which may be unsaved. */
  async openScenario(uri: string, name: string): Promise<void> {
    const text = (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).getText();
    this.remember();
    this.show(setupOf(await this.server.run("readScenario", { uri, name, text })), false);
  }

  private async firstSetup(subject: Subject): Promise<Setup> {
    const setup: Setup = { subject, mode: "request", conditions: noConditions() };
    // A program that cannot run is reported by the run that follows.
    const found = await standardCases(this.server, setup).catch(() => undefined);
    const opening = found?.cases[found.opening_case ?? 0];
    return opening ? { ...setup, conditions: withCase(setup.conditions, opening, false) } : setup;
  }

  private remember(): void {
    if (this.setup) {
      this.earlier.set(keyOf(this.setup.subject), this.setup);
    }
  }

  private show(setup: Setup, choose: boolean): void {
    [this.setup, this.choose, this.names] = [setup, choose, undefined];
    this.search.forget();
    if (this.panel) {
      this.panel.reveal(undefined, !choose);
      this.introduce();
    } else {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: !choose };
      const options = { retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, titleOf(setup), place, options));
    }
  }

  /** Takes back the panel that was open before the window was reloaded. */
  private restore(panel: vscode.WebviewPanel, setup?: Setup): void {
    if (this.panel ?? !setup) {
      panel.dispose();
    } else {
      this.setup = setup;
      this.adopt(panel);
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const rerun = () => this.rerunSoon();
    // Settings and profiles are TOML, and a profile can have any name.
    const watcher = vscode.workspace.createFileSystemWatcher("**/*.{ias,toml}");
    const changed = ({ path }: vscode.Uri) => {
      if (!path.endsWith(SCENARIO_SUFFIX)) {
        rerun();
      }
    };
    const held = vscode.Disposable.from(
      watcher,
      ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((on) => on(changed)),
      this.server.onDidStart(rerun),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const isRead = document.languageId === LANGUAGE || document.uri.path.endsWith(".toml");
        if (isRead && contentChanges.length) {
          changed(document.uri);
        }
      }),
      panel.webview.onDidReceiveMessage((message: FromPage) =>
        this.receive(message).catch(showError),
      ),
    );
    panel.onDidDispose(() => {
      held.dispose();
      this.remember();
      this.panel = this.setup = undefined;
      this.running?.cancel();
      this.search.outdate();
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    panel.webview.html = pageOf(panel.webview, this.assets);
    this.panel = panel;
  }

  private async receive(message: FromPage): Promise<void> {
    const { setup } = this;
    if (!setup) {
      return;
    }
    switch (message.type) {
      case "ready":
        this.introduce();
        break;
      case "run":
        this.setup = message.setup;
        this.rerunSoon();
        break;
      case "stop":
        this.running?.cancel();
        this.post({ type: "show", view: { problem: "Stopped. Any change runs it again." } });
        break;
      case "pick":
        await this.open(message.subject, false);
        break;
      case "reveal":
        await reveal(vscode.Uri.parse(setup.subject.uri), message.source);
        break;
      case "save":
        await saveScenario(this.server, setup, message.name);
        break;
      case "profile":
        await this.actOnProfile(setup, message.action);
        break;
      case "findStrategy":
        await this.search.find(setup, message.minimize);
        break;
      case "stopSearch":
        this.search.outdate();
        break;
      case "apply":
        await this.search.apply(message.candidate);
        break;
      case "undo":
        await this.search.undo();
        break;
    }
  }

  private async actOnProfile(setup: Setup, action: "create" | "browse" | "edit"): Promise<void> {
    const [program, { options }] = [vscode.Uri.parse(setup.subject.uri), setup.conditions];
    if (action === "edit") {
      return reveal(program, { path: String(options.profile), line: 1, column: 1 });
    }
    const profile = await (action === "create"
      ? createProfile(this.server, program)
      : browseForProfile(program));
    if (profile !== undefined) {
      this.amend({
        ...setup,
        conditions: { ...setup.conditions, options: { ...options, profile } },
      });
      this.rerunSoon();
    }
  }

  private followMoves({ files }: vscode.FileRenameEvent): void {
    const moves = files.map(({ oldUri, newUri }) => ({ from: oldUri.path, to: newUri.path }));
    const earlier = [...this.earlier.values()].map((each) => moved(each, moves));
    this.earlier.clear();
    earlier.forEach((each) => this.earlier.set(keyOf(each.subject), each));
    const setup = this.setup && moved(this.setup, moves);
    if (setup && JSON.stringify(setup) !== JSON.stringify(this.setup)) {
      this.amend(setup);
      this.rerunSoon();
    }
  }

  private introduce(): void {
    if (this.setup && this.panel) {
      this.panel.title = titleOf(this.setup);
      this.post({ type: "open", setup: this.setup, choose: this.choose });
      this.rerunSoon(0);
    }
  }

  /** Changes the setup on the user's behalf. */
  private amend(setup: Setup): void {
    if (this.panel) {
      [this.setup, this.panel.title] = [setup, titleOf(setup)];
      this.post({ type: "amend", setup });
    }
  }

  private rerunSoon(pause = PAUSE_MS): void {
    this.running?.cancel();
    this.search.outdate();
    clearTimeout(this.timer);
    this.post({ type: "busy" });
    this.timer = setTimeout(() => void this.rerun(), pause);
  }

  private async rerun(): Promise<void> {
    const { token } = (this.running = new vscode.CancellationTokenSource());
    const outline = await this.followRenames(token);
    const onProgress = (percent: number) => this.post({ type: "busy", percent });
    const view = this.setup && (await viewOf(this.server, this.setup, token, onProgress));
    if (view && !token.isCancellationRequested) {
      // Names that have gone are kept in mind, since their new ones may be half typed.
      this.names = view.problem === undefined ? outline?.names : (this.names ?? outline?.names);
      this.post({ type: "show", view });
    }
  }

  private async followRenames(token: vscode.CancellationToken): Promise<Outline | undefined> {
    const { setup, names: before } = this;
    if (!setup) {
      return undefined;
    }
    const argument = {
      ...setup.subject,
      environment: setup.conditions.options.environment,
      before,
    };
    // Whatever stops this also stops the run that follows, which reports it.
    const outline = await this.server.run("outline", argument, token).catch(() => undefined);
    if (outline && !token.isCancellationRequested) {
      this.post({ type: "outline", outline });
      if (outline.renames.length > 0) {
        const changed = outline.renames.map(
          ({ kind }) => [kind, outline.names[kind] ?? []] as const,
        );
        this.names = { ...before, ...Object.fromEntries(changed) };
        this.amend(renamed(setup, outline.renames));
      }
    }
    return outline;
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}

function keyOf(subject: Subject): string {
  return JSON.stringify([
    vscode.Uri.parse(subject.uri).toString(),
    kindOf(subject),
    nameOf(subject),
  ]);
}

function moved(setup: Setup, moves: Move[]): Setup {
  const program = vscode.Uri.parse(setup.subject.uri);
  const uri = program.with({ path: pathAfter(program.path, moves) }).toString();
  return { ...withMovedProfiles(setup, program.path, moves), subject: { ...setup.subject, uri } };
}

function titleOf({ subject }: Setup): string {
  return `Dry run: ${nameOf(subject)}`;
}

function pageOf(webview: vscode.Webview, assets: vscode.Uri): string {
  const link = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dry run</title>
<link rel="stylesheet" nonce="${nonce}" href="${link("style.css")}">
</head>
<body><script nonce="${nonce}" src="${link("main.js")}"></script></body>
</html>`;
}
