"""The model protocol, the built-in models, and what several of them share."""
