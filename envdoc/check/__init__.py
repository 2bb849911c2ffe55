"""The gate: turns a catalog into findings."""
