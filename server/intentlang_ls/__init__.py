"""Language server, linter and outage dry runs for IntentLang."""

__version__ = "0.3.0"
