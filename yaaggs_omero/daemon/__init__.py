"""The loop that grades each new scan once, and the ledger that remembers it."""
