"""Running notebooks from outside: one, the five papers, or a sweep."""
