/** Follows edits and the disk, to update the Testing view's items and outdate their results. */

import * as vscode from "vscode";
import { messageOf } from "./notices";
import { openDocument, SCENARIO_SUFFIX } from "./scenarioFiles";
import type { Server } from "./server";
import type { TestMarks } from "./testMarks";
import { childrenOf, type TestTree, uriOf } from "./testTree";

const SETTINGS = /\/(intentlang|pyproject)\.toml$/;
const PROJECT_FILE = /\.(ias|toml|gitignore)$/;
const NEVER_SEARCHED = /\/(\.git|\.hg|\.svn|\.venv|node_modules|__pycache__)(\/|$)/;
// A checkout or a move sends many events, which one search covers.
const SETTLE_MS = 200;

export class TestChanges implements vscode.Disposable {
  /** The files that each result rests on, besides its own. They are unknown until it has run. */
  private readonly inputs = new WeakMap<vscode.TestItem, vscode.Uri[]>();
  private readonly held: vscode.Disposable;
  private readonly relists = new Map<string, NodeJS.Timeout>();
  private search: NodeJS.Timeout | undefined;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly tree: TestTree,
    private readonly server: Server,
    private readonly marks: TestMarks,
  ) {
    // A folder that comes or goes is one event, under its own name.
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    this.held = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate((uri) => this.created(uri)),
      watcher.onDidChange((uri) => this.written(uri)),
      watcher.onDidDelete((uri) => this.deleted(uri)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) {
          this.edited(document.uri);
        }
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if ([...opened, ...closed].some(showsProjectFile)) {
          this.searchSoon();
        }
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.searchSoon()),
      server.onDidStart(() => this.searchSoon()),
    );
  }

  dispose(): void {
    clearTimeout(this.search);
    this.relists.forEach((each) => clearTimeout(each));
    this.held.dispose();
  }

  /** Without `uris`, a change to any file of the project outdates the item's result. */
  setInputs(item: vscode.TestItem, uris?: string[]): void {
    if (uris) {
      this.inputs.set(
        item,
        uris.map((each) => vscode.Uri.parse(each)),
      );
    } else {
      this.inputs.delete(item);
    }
  }

  private async created(uri: vscode.Uri): Promise<void> {
    if (NEVER_SEARCHED.test(uri.path)) {
      return;
    }
    this.written(uri);
    if (uri.path.endsWith(SCENARIO_SUFFIX) || (await isFolder(uri))) {
      this.searchSoon();
    }
  }

  /** An open file's text is what was tested, so saving it changes no result. */
  private written(uri: vscode.Uri): void {
    if (NEVER_SEARCHED.test(uri.path)) {
      return;
    }
    if (isSettings(uri)) {
      this.searchSoon();
    }
    if (SETTINGS.test(uri.path)) {
      this.fade(childrenOf(this.controller.items));
    } else if (!openDocument(uri)) {
      this.edited(uri);
    }
  }

  private deleted(uri: vscode.Uri): void {
    this.written(uri);
    this.outdate(uri);
    if (childrenOf(this.controller.items).some((file) => isWithin(uriOf(file), uri))) {
      this.searchSoon();
    }
  }

  private edited(uri: vscode.Uri): void {
    if (uri.scheme !== "file" || !PROJECT_FILE.test(uri.path)) {
      return;
    }
    this.outdate(uri);
    if (uri.path.endsWith(SCENARIO_SUFFIX)) {
      this.relistSoon(uri);
    }
  }

  private outdate(changed: vscode.Uri): void {
    const isAffected = (item: vscode.TestItem) =>
      isWithin(uriOf(item), changed) ||
      (this.inputs.get(item)?.some((each) => isWithin(each, changed)) ??
        PROJECT_FILE.test(changed.path));
    // A whole file fades, since its row may be all that the view shows.
    const affected = childrenOf(this.controller.items).filter((file) =>
      (file.children.size ? childrenOf(file.children) : [file]).some(isAffected),
    );
    if (affected.length > 0) {
      this.fade(affected);
    }
  }

  private fade(files: vscode.TestItem[]): void {
    this.controller.invalidateTestResults(files);
    files.forEach((file) => this.marks.outdate(file));
  }

  /** Lists a file's scenarios once typing pauses. */
  private relistSoon(uri: vscode.Uri): void {
    const key = uri.toString();
    clearTimeout(this.relists.get(key));
    const relist = () => {
      this.relists.delete(key);
      void this.tree.relist(uri);
    };
    this.relists.set(key, setTimeout(relist, SETTLE_MS));
  }

  private searchSoon(): void {
    clearTimeout(this.search);
    this.search = setTimeout(() => {
      this.tree.discover().catch((error: unknown) => this.server.log.warn(messageOf(error)));
    }, SETTLE_MS);
  }
}

/** These files say which others are left out. */
function isSettings({ path }: vscode.Uri): boolean {
  return SETTINGS.test(path) || path.endsWith("/.gitignore");
}

function isWithin(inner: vscode.Uri, outer: vscode.Uri): boolean {
  return `${inner.toString()}/`.startsWith(`${outer.toString()}/`);
}

function isFolder(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.Directory) !== 0,
    () => false,
  );
}

function showsProjectFile({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputText && PROJECT_FILE.test(input.uri.path);
}
