"""Which runs a command asks for, and the key and description of each."""
