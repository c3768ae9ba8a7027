"""From what a lab has written about its slides to a manifest: one label, case and split for each slide."""
