import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import { findServer, succeedsIn, type Surroundings } from "../src/launch";

function machine(working: string[], changes: Partial<Surroundings> = {}) {
  const tried: string[] = [];
  const found = findServer({
    settings: { python: "", path: "" },
    extensionFolder: "/extension",
    workspaceFolder: "/project",
    isTrusted: true,
    platform: "linux",
    pythonOfExtension: () => Promise.resolve("/project/.venv/bin/python"),
    succeeds: ({ command }) => {
      tried.push(command);
      return Promise.resolve(working.includes(command));
    },
    ...changes,
  });
  return { found, tried, command: () => found.then(({ command }) => command) };
}

test("the Python extension's choice comes before PATH, and runs isolated", async () => {
  assert.deepEqual(await machine(["python3", "/project/.venv/bin/python"]).found, {
    command: "/project/.venv/bin/python",
    args: ["-I", "-S", "/extension/launcher.py", "serve"],
  });
});

test("a python3 that is too old gives way to a newer one", async () => {
  assert.equal(await machine(["python3.12"]).command(), "python3.12");
});

test("Windows has other names", async () => {
  assert.equal(await machine(["py", "python3"], { platform: "win32" }).command(), "py");
});

for (const [python, command] of [
  ["${workspaceFolder}/env/python", "/project/env/python"],
  ["env/python", "/project/env/python"],
  ["~/python", `${homedir()}/python`],
  [" pypy ", "pypy"],
] as const) {
  test(`the setting ${python}`, async () => {
    const settings = { python, path: "" };
    assert.equal(await machine([command, "python3"], { settings }).command(), command);
  });
}

test("an installed command takes the place of the bundled server", async () => {
  const settings = { python: "python3", path: "/opt/intentlang" };
  const { found } = machine(["python3", "/opt/intentlang"], { settings });
  assert.deepEqual(await found, { command: "/opt/intentlang", args: ["serve"] });
});

test("nothing in an untrusted workspace is run", async () => {
  const settings = { python: "${workspaceFolder}/python", path: "bin/intentlang" };
  const { found, tried } = machine(["python3"], { settings, isTrusted: false });
  await found;
  assert.deepEqual(tried, ["python3"]);
});

test("each failure names its setting", async () => {
  await assert.rejects(machine([]).found, { setting: "python", message: /Install it/ });
  for (const setting of ["python", "path"]) {
    const settings = { python: "", path: "", [setting]: "/gone" };
    await assert.rejects(machine(["python3"], { settings }).found, { setting, message: /\/gone/ });
  }
});

test("a probe tells success from failure and absence", async () => {
  const exit = (status: number) => ({
    command: process.execPath,
    args: ["-e", `process.exit(${status})`],
  });
  const probes = [exit(0), exit(1), { command: "/no/such/program", args: [] }];
  assert.deepEqual(await Promise.all(probes.map((each) => succeedsIn(".", each))), [
    true,
    false,
    false,
  ]);
});
