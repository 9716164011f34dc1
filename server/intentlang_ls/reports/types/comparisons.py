"""The report of one scenario under several runtimes."""

from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.runs import CasesReport, TraceReport

Comparison = dict[str, TraceReport | SampleReport]


DryRunReport = TraceReport | SampleReport | CasesReport | Comparison
