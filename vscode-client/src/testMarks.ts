/** Says beside a test's name what its tick leaves out: degraded answers, or no verdict at all. */

import type * as vscode from "vscode";
import type { TestReport } from "./commands";
import { MARKS } from "./protocol";
import { childrenOf } from "./testTree";

export class TestMarks {
  /** The latest report on each scenario, until that is outdated or runs again. */
  private readonly reports = new WeakMap<vscode.TestItem, TestReport>();

  set(item: vscode.TestItem, report: TestReport): void {
    this.reports.set(item, report);
    item.label = labelOf(report);
    item.description = report.remark;
    this.countUndecided(item.parent);
  }

  /** Takes the marks off a scenario, or off those of a file. */
  clear(item: vscode.TestItem, spared: readonly vscode.TestItem[] = []): void {
    if (!spared.includes(item)) {
      const scenarios = item.parent ? [item] : childrenOf(item.children);
      scenarios.filter((each) => !spared.includes(each)).forEach((each) => this.unmark(each, ""));
      this.countUndecided(item.parent ?? item);
    }
  }

  /** The view fades an outdated tick but no label, so a mark would pass for a current one. */
  outdate(file: vscode.TestItem): void {
    const undecided = this.undecidedIn(file);
    for (const item of childrenOf(file.children)) {
      const remark = this.reports.get(item)?.remark;
      if (remark !== undefined) {
        this.unmark(item, remark && `last run: ${remark}`);
      }
    }
    if (undecided) {
      file.description = `last run: ${undecided} undecided`;
    }
  }

  private unmark(item: vscode.TestItem, description: string): void {
    this.reports.delete(item);
    item.label = item.id;
    item.description = description;
  }

  /** The view ticks a file whose scenarios passed or were skipped, which would hide these. */
  private countUndecided(file: vscode.TestItem | undefined): void {
    if (file) {
      const count = this.undecidedIn(file);
      file.description = count ? `${MARKS.undecided} ${count} undecided` : "";
    }
  }

  private undecidedIn(file: vscode.TestItem): number {
    return childrenOf(file.children).filter((each) => this.reports.get(each)?.undecided).length;
  }
}

/** The view has one tick for every pass, and cuts a long name's end, so the mark goes first. */
function labelOf({ name, undecided, degraded }: TestReport): string {
  if (undecided) {
    return `${MARKS.undecided} ${name}`;
  }
  return degraded ? `${MARKS.degraded} ${name}` : name;
}
