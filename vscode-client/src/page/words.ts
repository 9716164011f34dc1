/** The times and names of the timeline, which chooses its own ticks and labels. */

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
