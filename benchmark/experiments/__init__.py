"""From a run's description to its stored record."""
