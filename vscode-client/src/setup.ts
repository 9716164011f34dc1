/** All that the user has chosen in the panel, and the scenario that it amounts to. */

import type { Conditions, StoredScenario, Subject, Value } from "./commands";
import type { Objective } from "./objective";
import type { Rename } from "./protocol";

export type Mode = "request" | "forecast";

export interface Setup {
  subject: Subject;
  mode: Mode;
  conditions: Conditions;
  /** The conditions of the other mode, once it has been seen. */
  aside?: Conditions;
  /** The options that single out one run of a forecast, while that run is shown. */
  replay?: Record<string, Value | Record<string, string>>;
  compares?: boolean;
}

export const USUAL_RUNS = 2000;

export function noConditions(): Conditions {
  return { faults: [], route: {}, options: {}, expect: {} };
}

export function kindOf({ pipeline }: Subject): "agent" | "pipeline" {
  return pipeline === undefined ? "agent" : "pipeline";
}

export function nameOf(subject: Subject): string {
  return subject[kindOf(subject)] ?? "";
}

/** Returns the argument of the server's commands. */
export function scenarioOf({ subject, mode, conditions, replay }: Setup): Record<string, unknown> {
  const { options, expect, ...others } = conditions;
  const degraded = options.degraded?.toString().split(",");
  return {
    ...subject,
    ...(mode === "forecast" && !("traffic" in options) && { runs: USUAL_RUNS }),
    ...options,
    ...others,
    ...replay,
    ...(!replay && Object.keys(expect).length > 0 && { expect }),
    degraded: degraded?.map((name) => name.trim()).filter(Boolean),
  };
}

export function setupOf(stored: StoredScenario): Setup {
  const { uri, agent, pipeline, faults, route = {}, assume, expect, ...others } = stored;
  const { traffic, degraded, ...plain } = others;
  const options: Record<string, Value> = {
    ...plain,
    ...(traffic && { traffic: `${traffic.per_second}/s,${traffic.for}` }),
    ...(degraded && { degraded: degraded.join(", ") }),
  };
  const isForecast = traffic !== undefined || (plain.runs ?? 1) > 1;
  return {
    subject: { uri, agent, pipeline },
    mode: isForecast ? "forecast" : "request",
    conditions: { faults, route, assume, options, expect },
  };
}

/** Returns the setup with each name that it mentions brought up to date. */
export function renamed(setup: Setup, renames: Rename[]): Setup {
  const name = (kind: string, old: string) =>
    renames.find((each) => each.kind === kind && each.old === old)?.new ?? old;
  const agent = (old: Value) => name("agent", String(old).trim());
  const target = (old: Value) =>
    String(old).replace(/^(\w+):(.*)$/s, (_, kind: string, rest: string) => {
      const isOfAgent = kind === "output" || kind === "compaction";
      return `${kind}:${name(isOfAgent ? "agent" : kind, rest)}`;
    });

  function objective({ served_by, max_calls, ...others }: Objective): Objective {
    const limits = Object.entries(max_calls ?? {}).map(([on, most]) => [target(on), most] as const);
    return {
      ...others,
      ...(typeof served_by === "string" && { served_by: agent(served_by) }),
      ...(limits.length > 0 && { max_calls: Object.fromEntries(limits) }),
    };
  }

  function conditions({ faults, route, assume, options, expect }: Conditions): Conditions {
    const { environment, degraded } = options;
    return {
      faults: faults.map((fault) => ({ ...fault, on: target(fault.on ?? "") })),
      route: Object.fromEntries(Object.entries(route).map(([by, to]) => [agent(by), agent(to)])),
      assume,
      options: {
        ...options,
        ...(environment && { environment: name("environment", String(environment)) }),
        ...(degraded && { degraded: String(degraded).split(",").map(agent).join(", ") }),
      },
      expect: objective(expect),
    };
  }

  const kind = kindOf(setup.subject);
  return {
    ...setup,
    subject: { ...setup.subject, [kind]: name(kind, nameOf(setup.subject)) },
    conditions: conditions(setup.conditions),
    aside: setup.aside && conditions(setup.aside),
  };
}
