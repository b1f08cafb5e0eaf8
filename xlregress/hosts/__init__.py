"""Add-ins. Each loops over the declared functions and translates values, and does nothing else."""
