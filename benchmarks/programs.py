"""Programs of any size, made of support teams like those in `examples/`."""

import re
from pathlib import Path

# Every team's chain ends at one shared agent. The two mistakes keep findings in every report.
_SHARED = """\
package "desk" version "1.0.0" lang "3.0"

prompt "apology" {
  content "Our specialists cannot be reached. Apologise, and ask for what they will need."
}

agent "last-resort" {
  uses prompt "apology"
  model "ollama/llama3.2"
  timeout "5s"
  on_error "retry"
}

agent "night-shift" {
  uses prompt "apology"
  model "ollama/llama3.2"
  fallback "last-resort"
}
"""
_TEAM = """
# The team for region @.
prompt "sorting-@" {
  content "Read the ticket from region @ and decide who should answer it."
}

prompt "answering-@" {
  content "You answer customers of {{company}} in region @.
    Look facts up before you state them, and name your source.
    If the ticket is about money, quote the invoice's number.
    Never promise a date."
  variables {
    company string default "Example Ltd"
  }
}

skill "search-@" {
  description "Search the documentation of region @"
  input {
    query string required
    limit int
  }
  output {
    passages string
  }
  tool command {
    binary "docs-search"
    timeout "5s"
  }
  metadata {
    idempotent "true"
  }
}

skill "invoice-@" {
  description "Fetch an invoice by its number"
  input {
    number string required
  }
  output {
    invoice string
  }
  tool http {
    method "GET"
    url "https://billing.example.com/@/invoices"
    timeout "3s"
  }
}

# One agent cannot both retry and fall back, so this one falls back.
agent "front-@" {
  uses prompt "sorting-@"
  model "claude-haiku-4-5"
  on_error "fallback"
  fallback "standby-@"
  on input {
    delegate to "triage-@"
  }
}

agent "triage-@" {
  uses prompt "sorting-@"
  model "claude-haiku-4-5"
  timeout "10s"
  on_error "retry"
  max_retries 2
  delegate to agent "technical-@" when "something does not work"
  delegate to agent "billing-@" when "it is about an invoice"
}

agent "technical-@" {
  uses prompt "answering-@"
  uses skill "search-@"
  models ["claude-sonnet-4-5", "openai/gpt-4o"]
  timeout "20s"
}

agent "billing-@" {
  uses prompt "answering-@"
  uses skill "invoice-@"
  model "claude-sonnet-4-5"
  timeout "20s"
  on_error "retry"
  max_retries 1
}

agent "standby-@" {
  uses prompt "apology"
  model "openai/gpt-4o-mini"
  on_error "fallback"
  fallback "last-resort"
}

pipeline "report-@" {
  step "faults" {
    agent "technical-@"
  }
  step "refunds" {
    agent "billing-@"
    depends_on ["faults"]
  }
}
"""
_OVERLAY = '  agent "triage-@" {\n    max_retries "3"\n  }\n'
TEAM_LINES = _TEAM.count("\n")


def team_count(lines: int) -> int:
    return max(round(lines / TEAM_LINES), 1)


def program(lines: int) -> str:
    """One environment overrides an agent of every tenth team."""
    numbers = [str(number) for number in range(team_count(lines))]
    teams = "".join(_TEAM.replace("@", number) for number in numbers)
    overlays = "".join(_OVERLAY.replace("@", number) for number in numbers[::10])
    return f'{_SHARED}{teams}\nenvironment "prod" {{\n{overlays}}}\n'


def write_many(folder: Path, files: int) -> None:
    """Programs of one team each, twenty to a folder."""
    for number in range(files):
        path = folder / f"region-{number // 20}" / f"desk-{number}.ias"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(program(TEAM_LINES))


def as_yaml(text: str) -> str:
    """The same keys, values, nesting and comments, without the lines that only close a block."""
    for pattern, replacement in (
        (r'^package (".*?") version (".*?") lang ', r"package: \1\nversion: \2\nlang: "),
        (r"^ *\}\n", ""),
        (r'^( *\w+) "(.*)" \{$', r"\1 \2:"),
        (r" \{$", ":"),
        (r'^( *delegate to agent) "(.*)" when', r"\1 \2:"),
        (r"^( +\w+) (string|int)\b", r"\1: \2"),
        (r'^( +[a-z_ ]+) (["\[\d])', r"\1: \2"),
    ):
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text
