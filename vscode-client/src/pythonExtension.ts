/** The interpreter that the user has selected in Microsoft's Python extension. */

import * as vscode from "vscode";

interface PythonApi {
  environments: {
    getActiveEnvironmentPath(): object;
    resolveEnvironment(path: object): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

export async function selectedPython(log: vscode.LogOutputChannel): Promise<string | undefined> {
  try {
    const api = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
    const active = await api?.environments.resolveEnvironment(
      api.environments.getActiveEnvironmentPath(),
    );
    return active?.executable.uri?.fsPath;
  } catch (error) {
    log.warn("The Python extension named no interpreter:", error);
    return undefined;
  }
}
