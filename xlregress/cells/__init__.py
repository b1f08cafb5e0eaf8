"""From grids of cells to columns of numbers, and from results back to tables."""
