/** Starts, watches and talks to the language server. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  type DynamicFeature,
  ErrorAction,
  type ErrorHandler,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
  WorkDoneProgress,
} from "vscode-languageclient/node";
import { findServer, type Launch, NoServer, succeedsIn } from "./launch";
import { extendToMarkdown } from "./markdown";
import { messageOf, ServerStopped, showError, withoutLinks } from "./notices";
import type { Commands } from "./commands";
import { selectedPython } from "./pythonExtension";
import { SCENARIOS_AND_PROFILES } from "./scenarioFiles";

export const LANGUAGE = "intentlang";
export const OPEN_DRY_RUN = "intentlang.openDryRun";

const BROKEN_PIPE = new Set(["EPIPE", "ECONNRESET", "EOF", "ERR_STREAM_DESTROYED"]);

export type OnProgress = (percent: number) => void;

/** A virtual workspace has a scheme of its own. Others, such as `git:`, hold old copies. */
function schemesToServe(): string[] {
  const ofFolders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.scheme) ?? [];
  return [...new Set(["file", "untitled", ...ofFolders])];
}

/** Where the library gives up on a server that keeps crashing, this offers to start it again. */
class Client extends LanguageClient {
  /** Errors go to the log alone: a notification for each crash would bury the offer. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    extendToMarkdown(feature);
    super.registerFeature(feature);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: async (error, ...details) => {
        // A write may be the first to learn of a crash. The library would then give up for good,
        // where `closed`, which follows, starts the server again.
        if (BROKEN_PIPE.has((error as NodeJS.ErrnoException).code ?? "")) {
          return { action: ErrorAction.Continue, handled: true };
        }
        const result = await usual.error(error, ...details);
        if (result.action === ErrorAction.Shutdown) {
          showError(new ServerStopped());
        }
        return result;
      },
      closed: async () => {
        const result = await usual.closed();
        if (result.action === CloseAction.DoNotRestart) {
          showError(new ServerStopped("The IntentLang server keeps stopping."));
        }
        return { ...result, handled: true };
      },
    };
  }
}

function isAlive({ state }: LanguageClient): boolean {
  return state === State.Running || state === State.Starting;
}

export class Server {
  readonly log = vscode.window.createOutputChannel("IntentLang", { log: true });
  private readonly status = vscode.languages.createLanguageStatusItem(LANGUAGE, LANGUAGE);
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly watcher = vscode.workspace.createFileSystemWatcher(SCENARIOS_AND_PROFILES);
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private schemes: string[] = [];
  /** Until something needs the server, nothing starts it. */
  isAwake = false;

  constructor(
    private readonly extensionFolder: string,
    private readonly beforeFirstStart: () => void,
  ) {
    this.status.name = this.status.text = "IntentLang";
  }

  /** Starts the server, unless that has been done before. */
  wake(): void {
    if (!this.isAwake) {
      void this.restart();
    }
  }

  /** Restarts the server after a change to what runs it. */
  async relaunch(): Promise<void> {
    if (this.isAwake) {
      await this.restart();
    }
  }

  /** Restarts queue up, so that there are never two servers. */
  async restart(): Promise<void> {
    if (!this.isAwake) {
      this.isAwake = true;
      this.beforeFirstStart();
    }
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  /** A client's schemes are fixed, so a folder with another one needs a new client. */
  async followFolders(): Promise<void> {
    await this.client;
    if (schemesToServe().some((each) => !this.schemes.includes(each))) {
      await this.relaunch();
    }
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  async run<Name extends keyof Commands>(
    name: Name,
    argument: object,
    token?: vscode.CancellationToken,
    onProgress?: OnProgress,
  ): Promise<Commands[Name]> {
    const client = await this.require();
    // Without a token of ours, the server shows its progress in the status bar.
    const workDoneToken = onProgress && randomUUID();
    const listener =
      workDoneToken &&
      client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
        if (report.kind !== "end" && report.percentage && !token?.isCancellationRequested) {
          onProgress(report.percentage);
        }
      });
    const params = { command: `intentlang.${name}`, arguments: [argument], workDoneToken };
    try {
      return await client.sendRequest(
        ExecuteCommandRequest.method,
        params,
        ...(token ? [token] : []),
      );
    } finally {
      listener?.dispose();
    }
  }

  /** The scenario files of the workspace's folders, and those that belong to the `shown` files. */
  async scenarioFiles(shown: vscode.Uri[]): Promise<vscode.Uri[]> {
    const client = await this.require();
    const params = { shown: shown.map(String) };
    const found = await client.sendRequest<string[]>("intentlang/scenarioFiles", params);
    return found.map((each) => vscode.Uri.parse(each));
  }

  /** Throws `ServerStopped` unless the server is running, or about to. */
  async require(): Promise<LanguageClient> {
    this.wake();
    const client = await this.client;
    if (!client || !isAlive(client)) {
      throw new ServerStopped();
    }
    return client;
  }

  /** The server then asks for the settings that it knows. */
  async announceSettings(): Promise<void> {
    const client = await this.client;
    if (client && isAlive(client)) {
      await client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
    }
  }

  private async start(): Promise<LanguageClient | undefined> {
    this.show(State.Starting);
    this.schemes = schemesToServe();
    let client: LanguageClient | undefined;
    try {
      const launch = await this.find();
      if ([vscode.LogLevel.Trace, vscode.LogLevel.Debug].includes(this.log.logLevel)) {
        launch.args.push("--verbose");
      }
      this.log.info(`Starting ${launch.command} ${launch.args.join(" ")}`);
      // Windows and version managers look for programs in the working directory.
      const executable = { ...launch, options: { cwd: this.extensionFolder } };
      client = new Client(LANGUAGE, "IntentLang", executable, this.options());
      client.onDidChangeState(({ newState }) => this.show(newState));
      await client.start();
    } catch (error) {
      this.log.error(messageOf(error));
      this.show(State.Stopped);
      if (error instanceof NoServer) {
        void offerSetting(error);
      } else if (!client || !isAlive(client)) {
        showError(new ServerStopped("The IntentLang server did not start."));
      }
    }
    // A client whose first start failed goes on trying, so the next restart must end it.
    return client;
  }

  private find(): Promise<Launch> {
    const settings = vscode.workspace.getConfiguration(LANGUAGE);
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
    return findServer({
      settings: { python: settings.get("python", ""), path: settings.get("path", "") },
      extensionFolder: this.extensionFolder,
      workspaceFolder: folder?.scheme === "file" ? folder.fsPath : undefined,
      isTrusted: vscode.workspace.isTrusted,
      platform: process.platform,
      pythonOfExtension: () => selectedPython(this.log),
      succeeds: (launch) => succeedsIn(this.extensionFolder, launch),
    });
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: this.schemes.flatMap((scheme) => [
        { scheme, language: LANGUAGE },
        { scheme, pattern: SCENARIOS_AND_PROFILES },
      ]),
      synchronize: { fileEvents: this.watcher },
      // Without a handler, the library shows each failure in a notification.
      initializationFailedHandler: (error) => {
        this.log.error(messageOf(error));
        return false;
      },
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: {
        dryRunCommand: OPEN_DRY_RUN,
        suggestCommand: "editor.action.triggerSuggest",
      },
    };
  }

  private show(state: State): void {
    const [isUp, isStarting] = [state === State.Running, state === State.Starting];
    const { Information, Error: Failed } = vscode.LanguageStatusSeverity;
    this.status.busy = isStarting;
    this.status.detail = isUp ? "running" : isStarting ? "starting" : "not running";
    this.status.severity = isUp || isStarting ? Information : Failed;
    this.status.command = isUp
      ? { command: "intentlang.showLog", title: "Show log" }
      : { command: "intentlang.restart", title: "Restart" };
    if (isUp) {
      this.started.fire();
    }
  }
}

async function offerSetting({ message, setting }: NoServer): Promise<void> {
  if (await vscode.window.showErrorMessage(withoutLinks(message), "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `intentlang.${setting}`);
  }
}
