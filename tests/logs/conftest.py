from tests.support.log_fixtures import imported, patterns, read, write_log

__all__ = ["imported", "patterns", "read", "write_log"]
