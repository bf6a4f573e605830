"""From runs to verdicts: statistics, the evidence for a claim, and the ledger."""
