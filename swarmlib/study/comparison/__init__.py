"""A fair comparison of optimisers: its suites, its referee, its statistics and its report."""
