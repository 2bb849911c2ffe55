"""Reads what people wrote: docstrings, notes and documents."""
