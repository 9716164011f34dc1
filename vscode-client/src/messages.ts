/** What the dry-run panel's page and its host say to each other. */

import type { Case, Choices, Conditions, Sample, Source, Trace } from "./protocol";

/** What a run could not produce is left out, and the page keeps what it last had. */
export interface View {
  choices?: Choices;
  cases?: Case[];
  result?: Trace | Sample;
  eventsLeftOut?: number;
  problem?: string;
}

export type ToPage =
  | { type: "open"; kind: string; name: string; conditions: Conditions; choose: boolean }
  | { type: "show"; view: View }
  | { type: "busy" };

export type FromPage =
  | { type: "ready" }
  | { type: "run"; conditions: Conditions }
  | { type: "reveal"; source: Source }
  | { type: "save"; name: string };
