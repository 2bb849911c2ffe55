"""Turns one env into its facts. It knows nothing of processes."""
