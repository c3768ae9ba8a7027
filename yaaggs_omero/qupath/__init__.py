"""Everything that reads or writes a QuPath project."""
