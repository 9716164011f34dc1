/** The words of the timeline and the form, which the page draws without the server. */

import type { Fault } from "../commands";
import type { Objective } from "../objective";

export const SHOW_ONE = "Show one such request";

export function faultsInWords(faults: Fault[]): string {
  return faults.map(({ on, error }) => [on, error].filter(Boolean).join(" ")).join(", ");
}

/** `served_by` and `billing` give "served by: billing". */
export function expectationInWords(key: string, value: Objective[string] = ""): string {
  const values =
    typeof value === "object" ? Object.entries(value).map((each) => each.join(" ")) : [value];
  return `${key.replaceAll("_", " ")}: ${values.join(", ")}`;
}

export function duration(ms: number): string {
  if (ms > 0 && ms < 1000) {
    return `${ms}ms`;
  }
  const parts = [
    [Math.floor(ms / 3_600_000), "h"],
    [Math.floor(ms / 60_000) % 60, "m"],
    [(ms % 60_000) / 1000, "s"],
  ] as const;
  const shown = parts.filter(([amount]) => amount).map((part) => part.join(""));
  return shown.join(" ") || "0s";
}

/** `provider:anthropic` is the kind `provider` and the name `anthropic`. */
export function split(target: string): [string, string] {
  const colon = target.indexOf(":");
  return [target.slice(0, colon), target.slice(colon + 1)];
}
