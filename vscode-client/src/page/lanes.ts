/** Sorts a trace into the shapes of the timeline. */

import type { Tone, EventReport } from "../protocol";
import { split } from "./words";

export interface Shape {
  kind: "attempt" | "call" | "wait" | "recovery" | "breaker" | "remedy" | "respond" | "skipped";
  from: number;
  until: number;
  tone: Tone;
  /** The index of the event that explains it. */
  event: number;
}

export interface Lane {
  agent: string;
  step?: string;
  shapes: Shape[];
}

export interface Jump {
  kind: string;
  at: number;
  fromLane: number;
  toLane: number;
  event: number;
}

export interface Chart {
  lanes: Lane[];
  jumps: Jump[];
  /** The times of the first and the last event, on the run's clock. */
  start: number;
  end: number;
}

const SPANS: Partial<Record<string, Shape["kind"]>> = {
  attempt_start: "attempt",
  call_start: "call",
  withheld: "recovery",
};

export function chartOf(events: EventReport[]): Chart {
  const [start, end] = [events[0]?.at_ms ?? 0, events.at(-1)?.at_ms ?? 0];
  const [lanes, jumps]: [Lane[], Jump[]] = [[], []];
  const numbers = new Map<string, number>();
  const open = new Map<number, Shape>();

  function laneOf(agent: string, step?: string): number {
    const key = JSON.stringify([step, agent]);
    const number = numbers.get(key) ?? lanes.push({ agent, step, shapes: [] }) - 1;
    numbers.set(key, number);
    return number;
  }
  // Steps run side by side, so their lanes are set out first to keep those of one step together.
  const steps = [...new Set(events.map(({ step }) => step))];
  for (const { agent, step } of events.toSorted(
    (a, b) => steps.indexOf(a.step) - steps.indexOf(b.step),
  )) {
    if (agent !== null) {
      laneOf(agent, step);
    }
  }

  events.forEach(({ agent, at_ms: at, kind, step, tone, ...rest }, event) => {
    if (agent === null) {
      return;
    }
    const lane = laneOf(agent, step);
    const add = (kind: Shape["kind"], until: number): Shape => {
      const shape = { kind, from: at, until: Math.min(until, end), tone, event };
      lanes[lane]?.shapes.push(shape);
      return shape;
    };
    const [span, closed] = [SPANS[kind], open.get(rest.closes ?? -1)];
    if (span) {
      open.set(event, add(span, end));
    } else if (closed) {
      Object.assign(closed, { until: at, tone: tone === "routine" ? "good" : tone, event });
      const last = lanes[lane]?.shapes.at(-1);
      if (kind === "attempt_end" && last?.kind === "respond" && rest.error === undefined) {
        last.tone = closed.tone;
      }
    } else if (kind === "step_skipped") {
      add("skipped", at).from = start;
    } else if (kind === "retry") {
      add("wait", at + (rest.wait_ms ?? 0));
    } else if (kind === "breaker" || kind === "remedy" || kind === "respond") {
      add(kind, at);
    } else if ((kind === "fallback" || kind === "delegate") && rest.target) {
      jumps.push({ kind, at, fromLane: lane, toLane: laneOf(split(rest.target)[1], step), event });
    }
  });
  return { lanes, jumps, start, end };
}

const SECOND = 1000;
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((each) => each * SECOND),
];
const HOUR = 3600 * SECOND;

/** Round times from `start` to `end`. Late times take more letters, so there are fewer of them. */
export function ticks(start: number, end: number): number[] {
  const [span, most] = [end - start, start < 60 * SECOND ? 7 : 5];
  const step = STEPS.find((each) => span / each <= most) ?? Math.ceil(span / most / HOUR) * HOUR;
  const [first, last] = [Math.ceil(start / step), Math.floor(end / step)];
  return Array.from({ length: last - first + 1 }, (_, number) => (first + number) * step);
}
