"""Finds by experiment what an env's own wrappers do to its steps, observations and actions."""
