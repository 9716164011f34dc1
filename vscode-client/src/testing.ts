/** Runs scenarios from the Testing view and the gutter. */

import * as vscode from "vscode";
import type { TestReport } from "./commands";
import { messageOf, showError } from "./notices";
import { MARKS } from "./protocol";
import { scenarioArgument } from "./scenarioFiles";
import type { Server } from "./server";
import { TestChanges } from "./testChanges";
import { childrenOf, TestTree, uriOf } from "./testTree";

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("intentlang", "IntentLang");
  private readonly tree: TestTree;
  private readonly changes: TestChanges;
  private readonly undecided = new WeakSet<vscode.TestItem>();

  constructor(private readonly server: Server) {
    const { controller } = this;
    this.tree = new TestTree(controller, server);
    this.changes = new TestChanges(controller, this.tree, server);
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
        this.countUndecided(item.parent);
      }
    }
    run.end();
  }

  /** The view ticks a file whose scenarios passed or were skipped, which would hide these. */
  private countUndecided(file: vscode.TestItem | undefined): void {
    if (file) {
      const count = childrenOf(file.children).filter((each) => this.undecided.has(each)).length;
      file.description = count ? `${MARKS.undecided} ${count} undecided` : "";
    }
  }

  /** `item` is a scenario, or a file in which none could be found. */
  private async runOne(
    run: vscode.TestRun,
    item: vscode.TestItem,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const file = uriOf(item);
    run.started(item);
    item.description = "";
    this.undecided.delete(item);
    this.changes.setInputs(item, undefined);
    try {
      const wanted = { ...scenarioArgument(file), names: item.parent ? [item.id] : [] };
      const [report] = await this.server.run("runScenarios", wanted, token);
      if (!report || (report.status === "error" && !report.undecided)) {
        throw new Error(report?.message ?? "The file holds no such scenario.");
      }
      this.changes.setInputs(item, report.inputs);
      item.label = labelOf(report);
      item.description = report.remark;
      run.appendOutput(`${report.output}\n\n`.replaceAll("\n", "\r\n"), undefined, item);
      if (report.status === "passed") {
        run.passed(item);
      } else if (report.undecided) {
        // This is the view's only state that is neither green nor red.
        run.skipped(item);
        this.undecided.add(item);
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
        run.errored(item, new vscode.TestMessage(messageOf(error)));
      }
    }
  }
}

/** The view has one tick for every pass, and cuts a long name's end, so the mark goes first. */
function labelOf({ name, undecided, degraded }: TestReport): string {
  if (undecided) {
    return `${MARKS.undecided} ${name}`;
  }
  return degraded ? `${MARKS.degraded} ${name}` : name;
}

/** The differences and the failing run are one message, since VS Code shows only one at a time. */
function failureMessage({ failure, line }: TestReport, file: vscode.Uri): vscode.TestMessage {
  // The view centres a table's header, and leaves no room between its columns.
  const spaced = failure.replaceAll(" | ", "&emsp; | ").replace(/(?<!\\)\|---/g, "|:--");
  const message = new vscode.TestMessage(new vscode.MarkdownString(spaced));
  message.location = new vscode.Location(file, new vscode.Position(line - 1, 0));
  return message;
}
