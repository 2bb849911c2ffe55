"""Runs env code in other processes, within limits and through a cache."""
