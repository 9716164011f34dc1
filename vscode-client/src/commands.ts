/** The server's commands: what we send, and which report each returns. */

import type { WorkspaceEdit } from "vscode-languageclient";
import type { Objective } from "./objective";
import type {
  CandidateReport,
  CasesReport,
  Choices,
  Outline,
  Part,
  ScenarioListing,
  ScenarioReport,
} from "./protocol";

export interface Subject {
  uri: string;
  agent?: string;
  pipeline?: string;
}

export type Value = string | number | boolean;
export type Fault = Record<string, Value>;

/** A scenario's keys, without its agent or pipeline. */
export interface Conditions {
  faults: Fault[];
  route: Record<string, string>;
  assume?: Record<string, boolean>;
  options: Record<string, Value>;
  expect: Objective;
  fromCase?: CaseOrigin;
}

/** Says that the first fault is a standard case's. */
export interface CaseOrigin {
  /** The routes that lead one request to that fault. They last only as long as its target does. */
  route: Record<string, string>;
  /** False while it is only the case that the panel opened with. */
  isChosen: boolean;
}

/** A stored scenario as the argument of `simulate`. */
export type StoredScenario = Subject &
  Partial<Pick<Conditions, "route" | "assume">> & {
    faults: Fault[];
    expect: Objective;
    traffic?: { per_second: number; for: string };
    degraded?: string[];
    runs?: number;
  };

/** A report, of which the extension needs only the parts. */
export interface Report {
  parts: Part[];
}

export interface Cases extends CasesReport, Report {
  /** The index of the case to open with. */
  opening_case: number | null;
}

/** The leading candidates that pass come with the edit that makes them. */
export interface Strategies extends Report {
  candidates: (CandidateReport & { edit?: WorkspaceEdit })[];
}

/** A scenario's test, drawn as the Testing view takes it. One that ran has its files' URIs. */
export interface TestReport extends ScenarioReport {
  remark: string;
  /** Text for a terminal. */
  output: string;
  /** Markdown. */
  failure: string;
  inputs?: string[];
  causes?: Cause[];
}

/** Why a scenario cannot run, in Markdown, and the line of its file at which to show that. */
export interface Cause {
  text: string;
  line: number;
}

export interface Commands {
  outline: Outline;
  starterProfile: { name: string; text: string };
  findStrategy: Strategies;
  readScenario: StoredScenario;
  subjects: Subject[];
  subjectAt: Subject | null;
  describe: Choices;
  simulate: Report | Cases;
  scenarioText: { append: string };
  listScenarios: ScenarioListing[];
  runScenarios: TestReport[];
}
