/** Runs scenarios from the Testing view and the gutter. */

import * as vscode from "vscode";
import type { Cause, TestReport } from "./commands";
import { messageOf, showError } from "./notices";
import { scenarioArgument } from "./scenarioFiles";
import type { Server } from "./server";
import { TestChanges } from "./testChanges";
import { TestMarks } from "./testMarks";
import { childrenOf, TestTree, uriOf } from "./testTree";

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("intentlang", "IntentLang");
  private readonly tree: TestTree;
  private readonly changes: TestChanges;
  private readonly marks = new TestMarks();

  constructor(private readonly server: Server) {
    const { controller } = this;
    this.tree = new TestTree(controller, server);
    this.changes = new TestChanges(controller, this.tree, server, this.marks);
    controller.refreshHandler = () => this.tree.discover().catch(showError);
    controller.createRunProfile(
      "Dry run",
      vscode.TestRunProfileKind.Run,
      (request, token) => this.run(request, token),
      true,
    );
  }

  dispose(): void {
    this.changes.dispose();
    this.controller.dispose();
  }

  private async run(
    request: vscode.TestRunRequest,
    token: vscode.CancellationToken,
  ): Promise<void> {
    // A run keeps the labels that its tests have when it is made.
    for (const item of request.include ?? childrenOf(this.controller.items)) {
      this.marks.clear(item, request.exclude);
    }
    const run = this.controller.createTestRun(request);
    // A scenario that was typed a moment ago belongs to this run.
    await this.tree.discover().catch(showError);
    const isWanted = (item: vscode.TestItem) => !request.exclude?.includes(item);
    const items = (request.include ?? childrenOf(this.controller.items))
      .filter(isWanted)
      .flatMap((item) => (item.children.size ? childrenOf(item.children) : [item]))
      .filter(isWanted);
    items.forEach((item) => run.enqueued(item));
    for (const item of items) {
      if (!token.isCancellationRequested) {
        await this.runOne(run, item, token);
      }
    }
    run.end();
  }

  /** `item` is a scenario, or a file in which none could be found. */
  private async runOne(
    run: vscode.TestRun,
    item: vscode.TestItem,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const file = uriOf(item);
    run.started(item);
    this.changes.setInputs(item, undefined);
    try {
      const wanted = { ...scenarioArgument(file), names: item.parent ? [item.id] : [] };
      const [report] = await this.server.run("runScenarios", wanted, token);
      if (!report) {
        throw new Error("The file holds no such scenario.");
      }
      run.appendOutput(`${report.output}\n\n`.replaceAll("\n", "\r\n"), undefined, item);
      if (report.causes) {
        run.errored(item, causeMessages(report.causes, file));
        return;
      }
      this.changes.setInputs(item, report.inputs);
      this.marks.set(item, report);
      if (report.status === "passed") {
        run.passed(item);
      } else if (report.undecided) {
        // This is the view's only state that is neither green nor red.
        run.skipped(item);
        const place = new vscode.Location(file, new vscode.Position(report.line - 1, 0));
        const keys = report.undecided.join(", ");
        run.appendOutput(`Undecided: ${keys}. Test Results says what to write.\r\n`, place, item);
      } else {
        run.failed(item, failureMessage(report, file));
      }
    } catch (error) {
      if (token.isCancellationRequested) {
        run.skipped(item);
      } else {
        const causes = (error as { data?: { causes?: Cause[] } }).data?.causes;
        const message = new vscode.TestMessage(messageOf(error));
        message.location = new vscode.Location(file, item.range ?? new vscode.Position(0, 0));
        run.errored(item, causes ? causeMessages(causes, file) : message);
      }
    }
  }
}

function causeMessages(causes: Cause[], file: vscode.Uri): vscode.TestMessage[] {
  return causes.map(({ text, line }) => markdownAt(text, file, line));
}

function markdownAt(text: string, file: vscode.Uri, line: number): vscode.TestMessage {
  const message = new vscode.TestMessage(new vscode.MarkdownString(text));
  message.location = new vscode.Location(file, new vscode.Position(line - 1, 0));
  return message;
}

/** The differences and the failing run are one message, since VS Code shows only one at a time. */
function failureMessage({ failure, line }: TestReport, file: vscode.Uri): vscode.TestMessage {
  // The view centres a table's header, and leaves no room between its columns.
  const spaced = failure.replaceAll(" | ", "&emsp; | ").replace(/(?<!\\)\|---/g, "|:--");
  return markdownAt(spaced, file, line);
}
