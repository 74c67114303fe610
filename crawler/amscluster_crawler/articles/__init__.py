"""One article's page: its text, its further pages, and whether it is usable."""
