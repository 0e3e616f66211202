"""The model protocol, the built-in models and the linear-chain kernel."""
