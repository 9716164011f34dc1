/** Copies the sample to where it can be edited, without replacing anything. */

import { cp, mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** Returns a folder under `storage` that equals `original`: an earlier copy, or else a new one. */
export async function freshCopy(
  original: string,
  storage: string,
  hasUnsavedChanges: (folder: string) => boolean,
): Promise<string> {
  await mkdir(storage, { recursive: true });
  const taken = await readdir(storage);
  for (let number = 1; ; number++) {
    const name = `sample-${number}`;
    const folder = join(storage, name);
    if (!taken.includes(name)) {
      await cp(original, folder, { recursive: true, force: false });
      return folder;
    }
    if (!hasUnsavedChanges(folder) && (await isUnchanged(folder, original))) {
      return folder;
    }
  }
}

async function isUnchanged(copy: string, original: string): Promise<boolean> {
  for (const name of await readdir(original)) {
    const copied = await readFile(join(copy, name), "utf8").catch(() => undefined);
    if (copied !== (await readFile(join(original, name), "utf8"))) {
      return false;
    }
  }
  return true;
}
