"""Finds the lines of an env's source that compute its reward."""
