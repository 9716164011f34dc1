import * as vscode from "vscode";

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** VS Code turns `[text](target)` in a notification into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}
