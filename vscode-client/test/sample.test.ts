import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { freshCopy } from "../src/sample";

test("a copy of the sample is used again only while it is untouched", async (context) => {
  const home = await mkdtemp(join(tmpdir(), "sample-"));
  context.after(() => rm(home, { recursive: true }));
  const copy = (unsaved?: string) =>
    freshCopy("starters/sample", join(home, "storage"), (folder) => folder === unsaved);

  const first = await copy();
  assert.equal(await copy(), first);
  const second = await copy(first);
  assert.notEqual(second, first);

  await writeFile(join(first, "helpdesk.ias"), "mine");
  assert.equal(await copy(), second);
  assert.equal(await readFile(join(first, "helpdesk.ias"), "utf8"), "mine");
});
