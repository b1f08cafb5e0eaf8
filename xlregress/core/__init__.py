"""Arrays in, frozen records out. Nothing here knows what a cell is."""
