"""One small module per corpus. Installed as `benchmark.adapters`."""
