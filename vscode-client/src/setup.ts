/** All that the user has chosen in the panel, and the scenario that it amounts to. */

import type { Conditions, Fault, StoredScenario, Subject, Value } from "./commands";
import type { Objective } from "./objective";
import type { Rename, Replay, RunCase } from "./protocol";

export type Mode = "request" | "forecast";

export interface Setup {
  subject: Subject;
  mode: Mode;
  conditions: Conditions;
  /** The conditions of the other mode, once it has been seen. */
  aside?: Conditions;
  /** The keys that single out one request of a forecast, while that request is shown. */
  replay?: Replay["keys"];
  compares?: boolean;
}

export const USUAL_RUNS = 2000;
// Each mode has its own value of these options, and its own objective. The modes share the rest.
const OWN_OPTIONS = ["runs", "traffic", "trace", "profile"];

export function noConditions(): Conditions {
  return { faults: [], route: {}, options: {}, expect: {} };
}

export function kindOf({ pipeline }: Subject): "agent" | "pipeline" {
  return pipeline === undefined ? "agent" : "pipeline";
}

export function nameOf(subject: Subject): string {
  return subject[kindOf(subject)] ?? "";
}

/** Returns the conditions with the fault of a standard case in place of their own. */
export function withCase(
  conditions: Conditions,
  { faults, route, assume }: Omit<RunCase, "type">,
  isChosen: boolean,
): Conditions {
  const detours = Object.entries(route).filter(([by, to]) => conditions.route[by] !== to);
  const fromCase = { route: Object.fromEntries(detours), isChosen };
  // What a stored scenario expects is not expected of another case.
  return structuredClone({ ...conditions, faults, assume, fromCase, expect: {} });
}

/** A forecast sends requests every way, so it needs no case to lead them to the fault. */
export function routeOf({ route, fromCase }: Conditions, mode: Mode): Conditions["route"] {
  return { ...route, ...(mode === "request" && fromCase?.route) };
}

/** Returns the faults that the panel opened with, while the user has not touched them. */
export function openingFaults(conditions?: Conditions): Fault[] {
  return conditions?.fromCase?.isChosen === false ? conditions.faults : [];
}

/**
 * Returns the setup in the other mode. All that the user has set comes along, but the case that
 * the panel opened with stays out of a forecast. A first forecast takes `profile` if it has none.
 */
export function switched(setup: Setup, profile?: string): Setup {
  const { conditions: left, aside } = structuredClone(setup);
  const mode = setup.mode === "request" ? "forecast" : "request";
  const optionsOf = ({ options }: Conditions, areOwn: boolean) =>
    Object.entries(options).filter(([key]) => OWN_OPTIONS.includes(key) === areOwn);
  const firstProfile = left.options.profile ?? (mode === "forecast" ? profile : undefined);
  const own = aside ?? {
    ...noConditions(),
    options: { ...(firstProfile !== undefined && { profile: firstProfile }) },
  };
  let outage = left;
  if (openingFaults(left).length > 0) {
    outage = noConditions();
  } else if (left.faults.length === 0 && openingFaults(own).length > 0) {
    outage = own;
  }
  const { faults, assume, fromCase } = outage;
  const options = Object.fromEntries([...optionsOf(left, false), ...optionsOf(own, true)]);
  const conditions = { faults, assume, fromCase, route: left.route, options, expect: own.expect };
  return { ...setup, mode, conditions, aside: setup.conditions, replay: undefined };
}

/** Returns the argument of the server's commands. */
export function scenarioOf({ subject, mode, conditions, replay }: Setup): Record<string, unknown> {
  const { faults, assume, options, expect } = conditions;
  const degraded = options.degraded?.toString().split(",");
  return {
    ...subject,
    ...(mode === "forecast" && !("traffic" in options) && { runs: USUAL_RUNS }),
    ...options,
    faults,
    route: routeOf(conditions, mode),
    assume,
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

  function routes(route: Conditions["route"]): Conditions["route"] {
    return Object.fromEntries(Object.entries(route).map(([by, to]) => [agent(by), agent(to)]));
  }

  function conditions(before: Conditions): Conditions {
    const { faults, route, assume, fromCase, options, expect } = before;
    const { environment, profile, degraded } = options;
    return {
      faults: faults.map((fault) => ({ ...fault, on: target(fault.on ?? "") })),
      route: routes(route),
      assume,
      fromCase: fromCase && { ...fromCase, route: routes(fromCase.route) },
      options: {
        ...options,
        ...(profile && { profile: name("profile", String(profile)) }),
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
