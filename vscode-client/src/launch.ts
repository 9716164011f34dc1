/** Decides which command runs the server. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

export interface Launch {
  command: string;
  args: string[];
}

export interface Surroundings {
  settings: { python: string; path: string };
  extensionFolder: string;
  workspaceFolder: string | undefined;
  isTrusted: boolean;
  platform: string;
  pythonOfExtension: () => Promise<string | undefined>;
  succeeds: (launch: Launch) => Promise<boolean>;
}

export class NoServer extends Error {
  constructor(
    message: string,
    readonly setting: "python" | "path",
  ) {
    super(message);
  }
}

// Neither the workspace nor PYTHON* variables can then put a module in front of ours.
const ISOLATED = ["-I", "-S"];
const IS_RECENT = ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"];
const VERSIONED = [15, 14, 13, 12, 11].map((minor) => `python3.${minor}`);
const PATIENCE_MS = 20_000;

export async function findServer(around: Surroundings): Promise<Launch> {
  const own = commandIn(around.settings.path, around);
  if (own) {
    if (await around.succeeds({ command: own, args: ["--version"] })) {
      return { command: own, args: ["serve"] };
    }
    throw new NoServer(`The setting intentlang.path names ${own}, which does not run.`, "path");
  }
  const chosen = commandIn(around.settings.python, around);
  for (const command of chosen ? [chosen] : await usualPythons(around)) {
    if (await around.succeeds({ command, args: [...ISOLATED, ...IS_RECENT] })) {
      const launcher = path.join(around.extensionFolder, "launcher.py");
      return { command, args: [...ISOLATED, launcher, "serve"] };
    }
  }
  throw new NoServer(
    chosen
      ? `The setting intentlang.python names ${chosen}, which is not Python 3.11 or newer.`
      : "IntentLang needs Python 3.11 or newer. Install it, or set intentlang.python to its path.",
    "python",
  );
}

async function usualPythons(around: Surroundings): Promise<string[]> {
  const selected = around.isTrusted ? await around.pythonOfExtension() : undefined;
  const names = around.platform === "win32" ? ["py", "python", "python3"] : ["python3", "python"];
  return [...(selected ? [selected] : []), ...names, ...VERSIONED];
}

/** Even the user's own setting must not lead into a workspace that is not trusted. */
function commandIn(setting: string, around: Surroundings): string | undefined {
  const text = setting
    .trim()
    .replace(/^~(?=[\\/])/, homedir)
    .replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(text) || !/[\\/]/.test(text)) {
    return text || undefined;
  }
  const folder = around.isTrusted ? around.workspaceFolder : undefined;
  return folder && path.resolve(folder, text);
}

export async function succeedsIn(cwd: string, { command, args }: Launch): Promise<boolean> {
  try {
    await promisify(execFile)(command, args, { cwd, timeout: PATIENCE_MS, windowsHide: true });
    return true;
  } catch {
    return false;
  }
}
