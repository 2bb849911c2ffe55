"""Reads robot-dataset metadata. Nothing that a file names is imported or run."""
