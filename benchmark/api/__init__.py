"""The public functions, one for each command. `benchmark` gives them all by name."""
