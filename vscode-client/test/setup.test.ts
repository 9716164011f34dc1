import assert from "node:assert/strict";
import { test } from "node:test";
import { withMovedProfiles } from "../src/moves";
import {
  noConditions,
  renamed,
  scenarioOf,
  type Setup,
  setupOf,
  switched,
  withCase,
} from "../src/setup";

const stored = (agent: string) => ({
  uri: "file:///a.ias",
  agent,
  faults: [{ on: `output:${agent}` }, { on: "skill:old" }],
  route: { [agent]: "other", other: agent },
  degraded: ["other", agent],
  traffic: { per_second: 4, for: "5m" },
  expect: { served_by: agent, max_calls: { "skill:old": 1 } },
});

test("a rename reaches every mention of its kind, and no other", () => {
  const after = renamed(setupOf(stored("old")), [{ kind: "agent", old: "old", new: "new" }]);
  assert.deepEqual(scenarioOf(after), scenarioOf(setupOf(stored("new"))));
});

test("one run of a forecast is not held to the objective", () => {
  const setup = setupOf(stored("a"));
  const { expect, traffic } = scenarioOf(setup);
  assert.deepEqual([setup.mode, traffic, expect], ["forecast", "4/s,5m", stored("a").expect]);
  assert.equal(scenarioOf({ ...setup, replay: { seed: 0, trace: 3 } }).expect, undefined);
});

const outage = { faults: [{ on: "skill:pay" }], route: { router: "billing" }, assume: {} };

function showingCase(isChosen: boolean): Setup {
  const conditions = withCase(noConditions(), outage, isChosen);
  return { subject: { uri: "file:///a.ias", agent: "a" }, mode: "request", conditions };
}

test("a forecast takes the case that the user chose, and sends requests every way", () => {
  const request = showingCase(true);
  const { faults, route, profile } = scenarioOf(switched(request, "p.profile.toml"));
  assert.deepEqual([faults, route, profile], [outage.faults, {}, "p.profile.toml"]);
  assert.deepEqual(scenarioOf(switched(switched(request, "p.profile.toml"))), scenarioOf(request));
  assert.deepEqual(scenarioOf(request).route, outage.route);
});

test("the case that the panel opened with waits for the user to come back", () => {
  const forecast = switched(showingCase(false));
  assert.deepEqual(forecast.conditions.faults, []);
  assert.deepEqual(scenarioOf(switched(forecast)), scenarioOf(showingCase(false)));
});

test("every switch brings the latest faults and options, and each mode's own objective", () => {
  const forecast = switched(showingCase(false));
  Object.assign(forecast.conditions, { options: { runs: 50 }, expect: { max_p95: "1s" } });
  const request = switched(forecast);
  const faults = [{ on: "agent:a" }];
  Object.assign(request.conditions, { faults, fromCase: undefined, options: { seed: 3 } });
  assert.deepEqual(request.conditions.expect, {});
  const { conditions } = switched(request);
  assert.deepEqual(
    [conditions.faults, conditions.options, conditions.expect],
    [faults, { seed: 3, runs: 50 }, { max_p95: "1s" }],
  );
});

test("a profile is followed when it, its folder or the program moves", () => {
  const setup = switched(switched(showingCase(true), "env/p.toml"));
  const after = (from: string, to: string) =>
    withMovedProfiles(setup, "/w/a.ias", [{ from, to }]).aside?.options.profile;
  assert.equal(after("/w/env/p.toml", "/w/q.toml"), "q.toml");
  assert.equal(after("/w/env", "/w/prod"), "prod/p.toml");
  assert.equal(after("/w/a.ias", "/w/src/a.ias"), "../env/p.toml");
  assert.equal(after("/w", "/x"), "env/p.toml");
  assert.equal(after("/w/en", "/w/x"), "env/p.toml");
  const rename = { kind: "profile", old: "env/p.toml", new: "q.toml" };
  assert.equal(renamed(setup, [rename]).aside?.options.profile, "q.toml");
});
