import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNumber, parseObjective, parseValue } from "../src/objective";

test("an objective is spelt as flags or as TOML spell it", () => {
  const expected = { min_full_rate: 0.999, max_p95: "20s" };
  assert.deepEqual(parseObjective("min_full_rate=0.999 max_p95=20s"), expected);
  assert.deepEqual(parseObjective(' min_full_rate = 0.999, max_p95 = "20s"'), expected);
  assert.deepEqual(parseObjective("max_calls=skill:a=1 max_calls=model:b/c=2"), {
    max_calls: { "skill:a": 1, "model:b/c": 2 },
  });
  assert.equal(parseObjective("  "), undefined);
});

test("no part of an objective is dropped in silence", () => {
  assert.throws(() => parseObjective("max_p95=1m 20s"), /"20s" is not KEY=VALUE/);
  assert.throws(() => parseObjective("max_p95="), /is not KEY=VALUE/);
  assert.throws(() => parseObjective("max_p95=1s max_p95=2s"), /given twice/);
  assert.throws(() => parseObjective("max_calls=skill:a=1 max_calls=skill:a=2"), /given twice/);
});

test("a number is read as people write it, and never as another", () => {
  const read = ["30%", "99.9 %", "2,000", "1 000 000", "$0.05"].map(parseNumber);
  assert.deepEqual(read, [0.3, 0.999, 2000, 1e6, 0.05]);
  const unclear = ["0,3", "0,300", "2,00", "%", "$", " ", "often"];
  assert.deepEqual(unclear.map(parseNumber), unclear);
});

test("a share above 1 is a percentage, and other numbers are left alone", () => {
  const shares = ["99.9", "100", "20", "1", "0.999", "0.5%", "150%", "101"];
  assert.deepEqual(
    shares.map((text) => parseValue("min_full_rate", text)),
    [0.999, 1, 0.2, 1, 0.999, 0.005, 1.5, 101],
  );
  assert.deepEqual(parseObjective("min_success_rate=99.9 max_mean_cost=2"), {
    min_success_rate: 0.999,
    max_mean_cost: 2,
  });
});
