/** Searches for a strategy on the panel's behalf, applies one, and takes that back. */

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient";
import type { Strategies } from "./commands";
import type { Search } from "./messages";
import { messageOf } from "./notices";
import { openDocument } from "./scenarioFiles";
import type { Server } from "./server";
import { scenarioOf, type Setup } from "./setup";

/** A file's text on either side of a change. */
interface Revision {
  uri: vscode.Uri;
  before: string;
  after: string;
}

export class StrategySearch {
  private running?: vscode.CancellationTokenSource;
  private found?: Strategies;
  private applied?: { summary: string; revisions: Revision[] };

  constructor(
    private readonly server: Server,
    private readonly show: (search: Search) => void,
  ) {}

  async find(setup: Setup, minimize: string): Promise<void> {
    this.outdate();
    const { token } = (this.running = new vscode.CancellationTokenSource());
    this.show({ isRunning: true });
    try {
      const argument = { ...scenarioOf(setup), minimize };
      const report = await this.server.run("findStrategy", argument, token);
      if (!token.isCancellationRequested) {
        this.found = report;
        this.show({ parts: report.parts });
      }
    } catch (error) {
      if (!token.isCancellationRequested) {
        this.show({ problem: messageOf(error) });
      }
    }
  }

  /** Drops the candidates, whose figures and edits fit only what they were found for. */
  outdate(): void {
    this.running?.cancel();
    this.found = undefined;
    if (
      !this.applied?.revisions.every(({ uri, after }) => openDocument(uri)?.getText() === after)
    ) {
      this.applied = undefined;
    }
    this.show({ applied: this.applied?.summary });
  }

  /** Drops the offer to undo too, which would reach into a program that is no longer on show. */
  forget(): void {
    this.applied = undefined;
    this.outdate();
  }

  /** The edit goes through the editor, so that it is left unsaved and its own Undo works too. */
  async apply(number: number): Promise<void> {
    const candidate = this.found?.candidates[number];
    if (!candidate?.edit) {
      return;
    }
    // A second click may come before the edit has been made.
    this.found = undefined;
    const edit = new vscode.WorkspaceEdit();
    const touched = [];
    for (const [uri, changes] of editsByFile(candidate.edit)) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      touched.push({ document, before: document.getText() });
      for (const { range, newText } of changes) {
        const { start, end } = range;
        const place = new vscode.Range(start.line, start.character, end.line, end.character);
        edit.replace(document.uri, place, newText);
      }
    }
    await write(edit);
    const revisions = touched.map(({ document, before }) => ({
      uri: document.uri,
      before,
      after: document.getText(),
    }));
    this.applied = { summary: candidate.summary, revisions };
    this.outdate();
  }

  /** The editor's Undo acts on whatever has the keyboard, so this makes the opposite edit. */
  async undo(): Promise<void> {
    const [edit, revisions] = [new vscode.WorkspaceEdit(), this.applied?.revisions ?? []];
    this.forget();
    for (const { uri, before, after } of revisions) {
      const document = await vscode.workspace.openTextDocument(uri);
      if (document.getText() !== after) {
        throw new Error("The program has changed since, so use the editor's Undo.");
      }
      const all = new vscode.Range(document.positionAt(0), document.positionAt(after.length));
      edit.replace(uri, all, before);
    }
    await write(edit);
  }
}

function editsByFile({ changes, documentChanges }: lsp.WorkspaceEdit): [string, lsp.TextEdit[]][] {
  const versioned = documentChanges as lsp.TextDocumentEdit[] | undefined;
  return (
    versioned?.map(({ textDocument, edits }) => [textDocument.uri, edits as lsp.TextEdit[]]) ??
    Object.entries(changes ?? {})
  );
}

async function write(edit: vscode.WorkspaceEdit): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The program could not be changed.");
  }
}
