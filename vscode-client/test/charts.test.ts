import assert from "node:assert/strict";
import { test } from "node:test";
import { chartOf, ticks } from "../src/page/lanes";
import { arranger, type Layout } from "../src/page/layout";
import { duration } from "../src/page/words";
import type { EventReport } from "../src/protocol";

function event(
  at_ms: number,
  kind: string,
  agent: string,
  more: Partial<EventReport> = {},
): EventReport {
  return { at_ms, kind, agent, reason: "", tone: "plain", ...more };
}

test("attempts, calls and waits span their time, and a fallback joins two lanes", () => {
  const { lanes, jumps, end } = chartOf([
    event(0, "attempt_start", "a"),
    event(0, "call_start", "a"),
    event(10, "call_end", "a", { closes: 1, tone: "bad" }),
    event(10, "attempt_end", "a", { closes: 0, tone: "bad" }),
    event(10, "retry", "a", { wait_ms: 5, tone: "turn" }),
    event(15, "fallback", "a", { target: "agent:b:c" }),
    event(15, "attempt_start", "b:c"),
    event(20, "retry", "b:c", { wait_ms: 100, tone: "turn" }),
  ]);
  assert.deepEqual(
    lanes.map(({ shapes }) =>
      shapes.map(({ kind, from, until, tone }) => `${kind} ${from}-${until} ${tone}`),
    ),
    [
      ["attempt 0-10 bad", "call 0-10 bad", "wait 10-15 turn"],
      ["attempt 15-20 plain", "wait 20-20 turn"],
    ],
  );
  assert.deepEqual(
    [jumps, end],
    [[{ kind: "fallback", at: 15, fromLane: 0, toLane: 1, event: 5 }], 20],
  );
});

test("an agent has a lane in each step, and a step's lanes stay together", () => {
  const visits = [
    ["x", "a"],
    ["y", "a"],
    ["x", "b"],
  ] as const;
  const { lanes } = chartOf(
    visits.map(([step, agent]) => event(0, "attempt_start", agent, { step })),
  );
  assert.deepEqual(
    lanes.map(({ step, agent }) => `${step ?? ""}${agent}`),
    ["xa", "xb", "ya"],
  );
});

test("a request that comes late keeps the run's clock, and its timeline starts with it", () => {
  const { lanes, start, end } = chartOf([
    event(70_300, "attempt_start", "a"),
    event(74_000, "step_skipped", "b"),
  ]);
  assert.deepEqual([start, end, lanes[1]?.shapes[0]?.from], [70_300, 74_000, 70_300]);
  assert.deepEqual(ticks(start, end), [71_000, 72_000, 73_000, 74_000]);
});

test("ticks are round and few at any length", () => {
  assert.deepEqual([ticks(0, 0), ticks(0, 10_600)], [[0], [0, 2000, 4000, 6000, 8000, 10_000]]);
  assert.ok(ticks(0, 1e15).length <= 8);
});

test("an answer by `respond` has a mark in the tone of its attempt", () => {
  const marksOf = (tone: EventReport["tone"]) =>
    chartOf([
      event(5, "attempt_start", "a"),
      event(5, "respond", "a"),
      event(5, "attempt_end", "a", { closes: 0, tone }),
    ]).lanes[0]?.shapes.flatMap((each) => (each.kind === "respond" ? [each.from, each.tone] : []));
  assert.deepEqual(marksOf("routine"), [5, "good"]);
  assert.deepEqual(marksOf("degraded"), [5, "degraded"]);
});

const BOX = { width: 100, height: 40 };

function layoutOf(arrows: string, room: number): Layout {
  const pairs = arrows.split(" ");
  const boxes = [...new Set(pairs.join(""))].map((id) => ({ id, ...BOX }));
  const label = { width: 48, height: 14 };
  const links = pairs.map((pair) => ({ start: pair.charAt(0), end: pair.charAt(1), label }));
  return arranger([boxes], links)(room);
}

test("a graph flows downwards where it does not fit across", () => {
  const distinct = (room: number) => {
    const { places } = layoutOf("ab bc", room);
    return [new Set(places.map(({ x }) => x)).size, new Set(places.map(({ y }) => y)).size];
  };
  assert.deepEqual(
    [distinct(900), distinct(300)],
    [
      [3, 1],
      [1, 3],
    ],
  );
});

test("boxes narrow before a graph turns downwards", () => {
  const shapes = [200, 100].map((width) => ["a", "b"].map((id) => ({ id, width, height: 40 })));
  const links = [{ start: "a", end: "b", label: { width: 0, height: 0 } }];
  const arrange = arranger(shapes, links);
  const widthIn = (room: number) => arrange(room).places[0]?.width;
  assert.deepEqual([900, 300, 220, 50].map(widthIn), [200, 100, 200, 100]);
});

test("no edge crosses a box, leaves the picture or lies on another", () => {
  const graphs = ["ab ac bd be", "ac ab bc", "ab bc ca cc", "ab ab ba", "ab ac ad ae af bf cf ef"];
  for (const [arrows, room] of graphs.flatMap((each) => [
    [each, 900] as const,
    [each, 0] as const,
  ])) {
    const { places, routes, width, height } = layoutOf(arrows, room);
    const isFree = (x: number, y: number) =>
      x >= 0 &&
      x <= width &&
      y >= 0 &&
      y <= height &&
      !places.some(
        (box) =>
          x > box.x + 1 && x < box.x + BOX.width - 1 && y > box.y + 1 && y < box.y + BOX.height - 1,
      );
    for (const { points } of routes) {
      points.slice(1).forEach((to, number) => {
        const from = points[number] ?? to;
        for (let share = 0; share <= 1; share += 0.05) {
          const [x, y] = [from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share];
          assert.ok(isFree(x, y), `${arrows} in ${room}px at ${x},${y}`);
        }
      });
    }
    assert.equal(new Set(routes.map(({ label }) => `${label.x},${label.y}`)).size, routes.length);
  }
});

test("times read as they do in the terminal", () => {
  assert.deepEqual([0, 200, 2200, 127_000, 3_600_000].map(duration), [
    "0s",
    "200ms",
    "2.2s",
    "2m 7s",
    "1h",
  ]);
});
