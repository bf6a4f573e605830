"""One module for each paper: its method, and `as_stated` with its settings."""
