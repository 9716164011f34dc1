"""Files: finding, reading, checking, fixing and dry-running them."""
