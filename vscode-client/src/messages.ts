/** What the dry-run panel's page and its host say to each other. */

import type { Cases, Subject } from "./commands";
import type { Choices, FieldMistake, Outline, Part, SourceLink } from "./protocol";
import type { Setup } from "./setup";

/** What a run could not produce is left out, and the page keeps what it last had. */
export interface View {
  choices?: Choices;
  cases?: Cases;
  result?: Part[];
  problem?: string;
  mistakes?: FieldMistake[];
}

/** How far the search for a strategy has got. */
export interface Search {
  isRunning?: boolean;
  parts?: Part[];
  problem?: string;
  /** The candidate that was applied, while that can be undone. */
  applied?: string;
}

export type ToPage =
  | { type: "open"; setup: Setup; choose: boolean }
  | { type: "amend"; setup: Setup }
  | { type: "outline"; outline: Outline }
  | { type: "busy"; percent?: number }
  | { type: "show"; view: View }
  | { type: "search"; search: Search };

export type FromPage =
  | { type: "ready" }
  | { type: "run"; setup: Setup }
  | { type: "stop" }
  | { type: "pick"; subject: Subject }
  | { type: "reveal"; source: SourceLink }
  | { type: "save"; name: string }
  | { type: "profile"; action: "create" | "browse" | "edit" }
  | { type: "findStrategy"; minimize: string }
  | { type: "stopSearch" }
  | { type: "apply"; candidate: number }
  | { type: "undo" };
