"""Reading, writing and recalculating files."""
