"""From a sample of a file to its `Schema`, or to a refusal that lists the candidates."""
