/** An objective as the user types it, which is how `--expect` spells it. */

type Limit = string | number;
export type Objective = Record<string, Limit | Record<string, Limit>>;

export const EXAMPLE_OBJECTIVE = "min_full_rate=99.9% max_p95=20s max_mean_cost=0.05";

/** Reads a number as people write it: `0.3`, `30%`, `2,000` or `$0.05`. Other text stays text. */
export function parseNumber(text: string): number | string {
  const bare = text.trim().replace(/^\$/, "");
  const isGrouped = /^[1-9]\d{0,2}([,_ ]\d{3})+$/.test(bare);
  // An exponent keeps 99.9% exact, which a division would not.
  const digits = isGrouped ? bare.replace(/\D/g, "") : bare.replace(/(?<=\d) *%$/, "e-2");
  return digits !== "" && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

export function isShare(key: string): boolean {
  return key.endsWith("rate");
}

/** Reads the number for a key. No share is above 1, so there a bare `99.9` is a percentage. */
export function parseValue(key: string, text: string): number | string {
  const value = parseNumber(text);
  const isPercentage = isShare(key) && typeof value === "number" && value > 1 && value <= 100;
  return isPercentage && /^[\d.]+$/.test(text.trim()) ? parseNumber(`${text.trim()}%`) : value;
}

/** Returns nothing for an empty text. The server judges the keys and their values. */
export function parseObjective(text: string): Objective | undefined {
  const entries = new Map<string, Objective[string]>();
  for (const word of text.replace(/\s*=\s*/g, "=").match(/[^\s,]+/g) ?? []) {
    const [, key, target, value] = /^(\w+)=(?:(.+)=)?"?([^="]+)"?$/.exec(word) ?? [];
    if (key === undefined || value === undefined) {
      throw new Error(`"${word}" is not KEY=VALUE, such as max_p95=20s.`);
    }
    const limit = parseValue(key, value);
    const earlier = entries.get(key) ?? {};
    if (
      typeof earlier !== "object" ||
      (entries.has(key) && (target === undefined || target in earlier))
    ) {
      throw new Error(`${key} is given twice.`);
    }
    entries.set(key, target === undefined ? limit : { ...earlier, [target]: limit });
  }
  return entries.size ? Object.fromEntries(entries) : undefined;
}
